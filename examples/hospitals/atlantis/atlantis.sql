CREATE TABLE patient (id INTEGER PRIMARY KEY, health_number TEXT NOT NULL UNIQUE);
CREATE TABLE visit (
  id INTEGER PRIMARY KEY,
  patient_id INTEGER NOT NULL REFERENCES patient,
  seen_on DATE NOT NULL,
  diagnosis TEXT NOT NULL,
  sealed BOOLEAN NOT NULL
);
CREATE TABLE bed (label TEXT PRIMARY KEY, ward TEXT NOT NULL, free BOOLEAN NOT NULL, patient_id INTEGER REFERENCES patient);
CREATE TABLE billing (visit_id INTEGER REFERENCES visit, pearls INTEGER);

INSERT INTO patient VALUES (1, 'TEST-1'), (2, 'TEST-2');
INSERT INTO visit VALUES
  (1, 1, '2020-01-10', 'Waterlogged ears', false),
  (2, 1, '2022-06-01', 'Fear of mermaids', true),
  (3, 2, '2021-03-15', 'Trident graze', false);
INSERT INTO bed VALUES ('A1', 'Coral', true, NULL), ('A2', 'Coral', false, 2);
INSERT INTO billing VALUES (1, 12), (3, 40);
