-- Illustrative data: plausible, but written for the demo and not to be cited.
CREATE TABLE region (
  region_id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE
);
CREATE TABLE neuron (
  neuron_id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  region_id INTEGER NOT NULL REFERENCES region (region_id),
  releases TEXT NOT NULL,
  projects BOOLEAN NOT NULL,
  soma_diameter_um REAL
);
CREATE TABLE expression (
  neuron_id INTEGER NOT NULL REFERENCES neuron (neuron_id),
  receptor_id INTEGER NOT NULL,
  compartment TEXT NOT NULL,
  PRIMARY KEY (neuron_id, receptor_id)
);

INSERT INTO region VALUES
  (1, 'hippocampus'), (2, 'cerebellum'), (3, 'neocortex'), (4, 'striatum'),
  (5, 'midbrain'), (6, 'olfactory bulb'), (7, 'spinal cord');

INSERT INTO neuron VALUES
  (1, 'CA1 pyramidal cell', 1, 'glutamate', TRUE, 20),
  (2, 'Hippocampal basket cell', 1, 'GABA', FALSE, 22.5),
  (3, 'Purkinje cell', 2, 'GABA', TRUE, 30),
  (4, 'Cerebellar granule cell', 2, 'glutamate', FALSE, 6.5),
  (5, 'Layer 5 pyramidal cell', 3, 'glutamate', TRUE, 25),
  (6, 'Medium spiny neuron', 4, 'GABA', TRUE, 15),
  (7, 'Striatal cholinergic interneuron', 4, 'acetylcholine', FALSE, 35),
  (8, 'Nigral dopamine neuron', 5, 'dopamine', TRUE, 27.5),
  (9, 'Mitral cell', 6, 'glutamate', TRUE, NULL),
  (10, 'Spinal motor neuron', 7, 'acetylcholine', TRUE, 50);

INSERT INTO expression VALUES
  (1, 1, 'dendrite'), (1, 7, 'soma'), (1, 9, 'spine'), (1, 12, 'spine'),
  (2, 3, 'soma'), (2, 9, 'dendrite'), (2, 18, 'axon terminal'),
  (3, 7, 'soma'), (3, 8, 'spine'), (3, 10, 'spine'), (3, 13, 'spine'),
  (4, 7, 'dendrite'), (4, 11, 'dendrite'), (4, 18, 'axon terminal'),
  (5, 1, 'dendrite'), (5, 5, 'spine'), (5, 14, 'soma'), (5, 15, 'dendrite'), (5, 16, 'spine'),
  (6, 1, 'dendrite'), (6, 5, 'spine'), (6, 6, 'spine'), (6, 11, 'spine'),
  (7, 2, 'axon terminal'), (7, 6, 'soma'),
  (8, 4, 'axon terminal'), (8, 6, 'soma'), (8, 8, 'dendrite'),
  (9, 7, 'dendrite'), (9, 11, 'dendrite'), (9, 13, 'dendrite'),
  (10, 10, 'dendrite'), (10, 15, 'dendrite'), (10, 17, 'soma');
