-- Illustrative data: plausible, but written for the demo and not to be cited.
-- Neurons and regions are kept as EAV/CR: their classes and attributes are rows, and so is each value.
CREATE TABLE class (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, description TEXT);
CREATE TABLE attribute (
  id INTEGER PRIMARY KEY,
  class_id INTEGER NOT NULL REFERENCES class (id),
  name TEXT NOT NULL,
  type TEXT NOT NULL,
  many BOOLEAN NOT NULL DEFAULT FALSE,
  target_class_id INTEGER REFERENCES class (id),
  description TEXT
);
CREATE TABLE object (id INTEGER PRIMARY KEY, class_id INTEGER NOT NULL REFERENCES class (id), name TEXT NOT NULL);
CREATE TABLE text_value (object_id INTEGER NOT NULL, attribute_id INTEGER NOT NULL, value TEXT NOT NULL);
CREATE TABLE number_value (object_id INTEGER NOT NULL, attribute_id INTEGER NOT NULL, value REAL NOT NULL);
CREATE TABLE boolean_value (object_id INTEGER NOT NULL, attribute_id INTEGER NOT NULL, value BOOLEAN NOT NULL);
CREATE TABLE object_value (object_id INTEGER NOT NULL, attribute_id INTEGER NOT NULL, value INTEGER NOT NULL);
CREATE TABLE expression (
  neuron_id INTEGER NOT NULL REFERENCES object (id),
  receptor_id INTEGER NOT NULL,
  compartment TEXT NOT NULL,
  PRIMARY KEY (neuron_id, receptor_id)
);

INSERT INTO class VALUES (1, 'neuron', 'A kind of nerve cell.'), (2, 'region', 'A part of the nervous system.');

INSERT INTO attribute VALUES
  (1, 1, 'region', 'object', FALSE, 2, 'Where its cell body lies.'),
  (2, 1, 'releases', 'text', FALSE, NULL, 'Its main transmitter.'),
  (3, 1, 'projects', 'boolean', FALSE, NULL, 'Whether its axon leaves the local circuit.'),
  (4, 1, 'soma_diameter_um', 'number', FALSE, NULL, 'The width of its cell body, in micrometres.'),
  (5, 1, 'synonyms', 'text', TRUE, NULL, 'Its other names.');

INSERT INTO object VALUES
  (1, 1, 'CA1 pyramidal cell'), (2, 1, 'Hippocampal basket cell'), (3, 1, 'Purkinje cell'),
  (4, 1, 'Cerebellar granule cell'), (5, 1, 'Layer 5 pyramidal cell'), (6, 1, 'Medium spiny neuron'),
  (7, 1, 'Striatal cholinergic interneuron'), (8, 1, 'Nigral dopamine neuron'), (9, 1, 'Mitral cell'),
  (10, 1, 'Spinal motor neuron'), (101, 2, 'hippocampus'), (102, 2, 'cerebellum'),
  (103, 2, 'neocortex'), (104, 2, 'striatum'), (105, 2, 'midbrain'),
  (106, 2, 'olfactory bulb'), (107, 2, 'spinal cord');

INSERT INTO object_value VALUES
  (1, 1, 101), (2, 1, 101), (3, 1, 102), (4, 1, 102), (5, 1, 103),
  (6, 1, 104), (7, 1, 104), (8, 1, 105), (9, 1, 106), (10, 1, 107);

INSERT INTO text_value VALUES
  (1, 2, 'glutamate'), (2, 2, 'GABA'), (3, 2, 'GABA'), (4, 2, 'glutamate'), (5, 2, 'glutamate'),
  (6, 2, 'GABA'), (7, 2, 'acetylcholine'), (8, 2, 'dopamine'), (9, 2, 'glutamate'), (10, 2, 'acetylcholine'),
  (3, 5, 'Purkinje neuron'), (6, 5, 'MSN'), (6, 5, 'spiny projection neuron'), (10, 5, 'motoneuron');

INSERT INTO boolean_value VALUES
  (1, 3, TRUE), (2, 3, FALSE), (3, 3, TRUE), (4, 3, FALSE), (5, 3, TRUE),
  (6, 3, TRUE), (7, 3, FALSE), (8, 3, TRUE), (9, 3, TRUE), (10, 3, TRUE);

INSERT INTO number_value VALUES
  (1, 4, 20), (2, 4, 22.5), (3, 4, 30), (4, 4, 6.5), (5, 4, 25),
  (6, 4, 15), (7, 4, 35), (8, 4, 27.5), (10, 4, 50);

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
