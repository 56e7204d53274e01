<?xml version="1.0" encoding="UTF-8"?>
<infirmary>
  <admission>
    <patient>TEST-1</patient>
    <admitted>2023-09-09</admitted>
    <reason>Drowsy from poppies</reason>
  </admission>
  <admission>
    <patient>TEST-2</patient>
    <admitted>2024-04-04</admitted>
    <reason>Rusted joints</reason>
  </admission>
  <bed code="Z1">
    <ward>Emerald</ward>
    <status>vacant</status>
  </bed>
  <bed code="Z2">
    <ward>Emerald</ward>
    <status>taken</status>
  </bed>
</infirmary>
