-- Illustrative data: plausible, but written for the demo and not to be cited.
CREATE TABLE receptor (
  receptor_id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  transmitter TEXT NOT NULL,
  mechanism TEXT NOT NULL,
  gene_symbol TEXT NOT NULL,
  location TEXT
);

INSERT INTO receptor VALUES
  (1, 'M1', 'acetylcholine', 'metabotropic', 'CHRM1', '11q12-q13'),
  (2, 'M2', 'acetylcholine', 'metabotropic', 'CHRM2', '7q31-q35'),
  (3, 'Nicotinic alpha 7', 'acetylcholine', 'ionotropic', 'CHRNA7', '15q13-q14'),
  (4, 'Nicotinic alpha 4', 'acetylcholine', 'ionotropic', 'CHRNA4', '20q13'),
  (5, 'D1', 'dopamine', 'metabotropic', 'DRD1', '5q35'),
  (6, 'D2', 'dopamine', 'metabotropic', 'DRD2', '11q23'),
  (7, 'GABA-A alpha 1', 'GABA', 'ionotropic', 'GABRA1', '5q34-q35'),
  (8, 'GABA-B 1', 'GABA', 'metabotropic', 'GABBR1', '6p21-p22'),
  (9, 'GluA1', 'glutamate', 'ionotropic', 'GRIA1', '5q33'),
  (10, 'GluA2', 'glutamate', 'ionotropic', 'GRIA2', '4q32-q33'),
  (11, 'GluN1', 'glutamate', 'ionotropic', 'GRIN1', '9q34'),
  (12, 'GluN2B', 'glutamate', 'ionotropic', 'GRIN2B', '12p12-p13'),
  (13, 'mGlu1', 'glutamate', 'metabotropic', 'GRM1', '6q24'),
  (14, '5-HT1A', 'serotonin', 'metabotropic', 'HTR1A', '5q11-q13'),
  (15, '5-HT2A', 'serotonin', 'metabotropic', 'HTR2A', '13q14-q21'),
  (16, 'Adrenergic alpha 2A', 'noradrenaline', 'metabotropic', 'ADRA2A', '10q24-q26'),
  (17, 'Glycine alpha 1', 'glycine', 'ionotropic', 'GLRA1', '5q32-q33'),
  (18, 'CB1', 'endocannabinoid', 'metabotropic', 'CNR1', '6q14-q15');

CREATE TABLE protein (symbol TEXT PRIMARY KEY, name TEXT NOT NULL, family TEXT NOT NULL);
INSERT INTO protein VALUES
  ('DRD1', 'Dopamine Receptor D1', 'G protein-coupled'),
  ('DRD2', 'Dopamine Receptor D2', 'G protein-coupled'),
  ('DRD3', 'Dopamine Receptor D3', 'G protein-coupled'),
  ('GRIA1', 'AMPA Receptor, Subunit 1', 'ion channel');

CREATE TABLE drug_agonist (name TEXT PRIMARY KEY, receptor_id INTEGER NOT NULL, partial BOOLEAN NOT NULL);
INSERT INTO drug_agonist VALUES ('quinpirole', 6, FALSE), ('baclofen', 8, FALSE), ('buspirone', 14, TRUE);

CREATE TABLE drug_antagonist (name TEXT PRIMARY KEY, receptor_id INTEGER NOT NULL);
INSERT INTO drug_antagonist VALUES ('haloperidol', 6), ('bicuculline', 7), ('strychnine', 17);
