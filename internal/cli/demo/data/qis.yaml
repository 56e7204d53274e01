# The qis demo.
# Its data is illustrative: plausible, but written for this demo and not to be cited.
sources:
  cells:
    url: cells.db
    # Each row of the table class is served as a table, and each row of attribute as a column.
    eav:
      classes: {table: class, description: description}
      attributes: {table: attribute, many: many, references: target_class_id, description: description}
      objects: {table: object}
      key: "{class}_id"
      values:
        text: {table: text_value}
        number: {table: number_value}
        boolean: {table: boolean_value}
        object: {table: object_value}
  pharm: {url: pharm.db}
  genome: {url: gene.csv, keys: {gene: [symbol]}}
  survey: {url: survey.db}

# The console's Add source takes any data file that you copy into this folder.
added_sources: {folder: .}

links:
  - {from: cells.expression.neuron_id, to: cells.neuron.neuron_id, name: neuron, reverse: expressions}
  - {from: cells.expression.receptor_id, to: pharm.receptor.receptor_id, name: receptor, reverse: expressions}
  - {from: pharm.receptor.gene_symbol, to: genome.gene.symbol, name: gene, reverse: receptors}
  - {from: drugs.receptor_id, to: pharm.receptor.receptor_id, name: receptor, reverse: drugs}

views:
  # The two spell names differently: ask qis { conflicts(view: "genes") { column count proposal } }.
  genes:
    description: What two sources know of each gene, merged. Illustrative data.
    merge: [genome.gene, pharm.protein]
    key: [symbol]
  drugs:
    description: The tables of agonists and antagonists as one. Illustrative data.
    tables: pharm.drug_*
    name_as: kind

ontologies:
  neuro: {url: neuro.obo}

# Ask for monoamines: qis { conceptRows(concept: "NEURO:0025") { table row } }.
# Most neurons' names are left for qisProposeMappings(element: "cells") to find.
mappings:
  - {element: cells.neuron, concept: "NEURO:0002"}
  - {element: cells.neuron.name, value: CA1 pyramidal cell, concept: "NEURO:0006"}
  - {element: cells.neuron.name, value: Layer 5 pyramidal cell, concept: "NEURO:0007"}
  - {element: cells.neuron.name, value: Purkinje cell, concept: "NEURO:0008"}
  - {element: cells.neuron.releases, value: glutamate, concept: "NEURO:0022"}
  - {element: cells.neuron.releases, value: GABA, concept: "NEURO:0023"}
  - {element: cells.neuron.releases, value: dopamine, concept: "NEURO:0026"}
  - {element: cells.neuron.releases, value: acetylcholine, concept: "NEURO:0029"}
  - {element: pharm.receptor, concept: "NEURO:0040"}
  - {element: pharm.receptor.transmitter, value: glutamate, concept: "NEURO:0022"}
  - {element: pharm.receptor.transmitter, value: GABA, concept: "NEURO:0023"}
  - {element: pharm.receptor.transmitter, value: glycine, concept: "NEURO:0024"}
  - {element: pharm.receptor.transmitter, value: dopamine, concept: "NEURO:0026"}
  - {element: pharm.receptor.transmitter, value: serotonin, concept: "NEURO:0027"}
  - {element: pharm.receptor.transmitter, value: noradrenaline, concept: "NEURO:0028"}
  - {element: pharm.receptor.transmitter, value: acetylcholine, concept: "NEURO:0029"}
  - {element: pharm.receptor.mechanism, value: ionotropic, concept: "NEURO:0041"}
  - {element: pharm.receptor.mechanism, value: metabotropic, concept: "NEURO:0042"}
  - {element: pharm.protein.family, value: ion channel, concept: "NEURO:0041"}
  - {element: pharm.protein.family, value: G protein-coupled, concept: "NEURO:0042"}

queries:
  receptorsOfNeuron:
    description: The receptors of one kind of neuron, with their genes and where those lie. Illustrative data.
    sql: |
      SELECT r.name AS receptor, e.compartment, g.symbol AS gene, r.location
      FROM cells.neuron n
      JOIN cells.expression e ON e.neuron_id = n.neuron_id
      JOIN pharm.receptor r ON r.receptor_id = e.receptor_id
      JOIN genome.gene g ON g.symbol = r.gene_symbol
      WHERE n.name = :neuron
      ORDER BY r.name
    params:
      neuron: {default: CA1 pyramidal cell, description: The neuron's name.}

  neuronsSensing:
    description: The neurons that have a receptor for a transmitter. Illustrative data.
    sql: |
      SELECT n.name AS neuron, b.name AS region, r.name AS receptor
      FROM pharm.receptor r
      JOIN cells.expression e ON e.receptor_id = r.receptor_id
      JOIN cells.neuron n ON n.neuron_id = e.neuron_id
      JOIN cells.region b ON b.region_id = n.region_id
      WHERE r.transmitter = :transmitter
      ORDER BY n.name, r.name
    params:
      transmitter: {default: dopamine, description: "Such as glutamate, GABA or serotonin."}

  # This one filters on location, so without that column it fails rather than return other rows.
  receptorsAt:
    description: The receptors whose genes lie in part of a chromosome. Illustrative data.
    sql: |
      SELECT r.name AS receptor, r.gene_symbol AS gene, r.location
      FROM pharm.receptor r
      WHERE r.location LIKE :pattern
      ORDER BY r.name
    params:
      pattern: {default: 11q%, description: A LIKE pattern.}

# It runs with nobody connected: ask qis { continualQueries { name latest nextRun } }.
continual_queries:
  frogCount:
    description: Counts both frog species daily, and tells of each 100 more records. Illustrative data.
    graphql: "{ survey_frog_groups(by: [species]) { key { species } aggregate { count } } }"
    trigger: daily
    notify: {growth: 100}
