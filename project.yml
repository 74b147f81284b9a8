title: Relation extraction with a classifier and a validator
description: >-
  Trains a pipeline that reads text and returns validated (head, label, tail) triplets.
  Run `python -m spacy project run all . --vars.corpus NAME`; the dot is needed before any --vars.

vars:
  # starter, conll04, semeval, tacred, or the path of your own file or folder.
  corpus: starter
  # Your own corpus's format (see `spacy-relval convert --help`), and its labels for "no relation".
  format: auto
  negative_label: ""
  lang: en
  assets: assets
  # Outputs are named after this; of a path, after its last part less the suffix.
  name: "${vars.corpus}"
  # default, accurate, or another folder in configs/.
  preset: default
  # Hugging Face names or folders. Empty: the config's own, all-MiniLM-L6-v2 by default.
  encoder: ""
  validator_encoder: ""
  schema: ""
  # The precision to fit the threshold for. 0 fits it for the best F1.
  precision: 0
  # 0 fits the number of steps to the corpus.
  max_steps: 0
  seed: 0
  gpu_id: -1
  # The size of the paper workflow. 0 takes all sentences, and the recipe's learning rate.
  runs: 5
  validators: 5
  epochs: 5
  sentences: 0
  learn_rate: 0

  # After --for, {name} stands for the name above.
  relval: "python -m spacy_relval --for '${vars.name}'"
  training: >-
    --preset '${vars.preset}' --encoder '${vars.encoder}'
    --validator-encoder '${vars.validator_encoder}' --schema '${vars.schema}' --lang ${vars.lang}
    --seed ${vars.seed} --max-steps ${vars.max_steps} --gpu-id ${vars.gpu_id}

directories: [assets, corpus, training, metrics, packages]

assets:
  - dest: "${vars.assets}/semeval/TRAIN_FILE.TXT"
    url: https://raw.githubusercontent.com/sahitya0000/Relation-Classification/8eebbf2727013aaaa5ecd18b1f4732bd848e1e1c/corpus/SemEval2010_task8_training/TRAIN_FILE.TXT
    checksum: 00313246d2c0987371ec18478a69ebdc
    description: SemEval-2010 Task 8, training data (Hendrickx et al., CC BY 3.0)
  - dest: "${vars.assets}/semeval/TEST_FILE_FULL.TXT"
    url: https://raw.githubusercontent.com/sahitya0000/Relation-Classification/8eebbf2727013aaaa5ecd18b1f4732bd848e1e1c/corpus/SemEval2010_task8_testing_keys/TEST_FILE_FULL.TXT
    checksum: 992ced37aa4d4da04eba94ad29639b18
    description: SemEval-2010 Task 8, test data (Hendrickx et al., CC BY 3.0)
  - dest: "${vars.assets}/conll04/conll04.json"
    url: https://raw.githubusercontent.com/btaille/sincere/dd1c34916ddcdc5ceb2799d64b17e80cdf1a5b31/data/conll04.json
    checksum: 668b1a4506aeb519e2245db25632a61f
    description: CoNLL04 (Roth and Yih) in SpERT's JSON
  - dest: "${vars.assets}/fewrel/val_wiki.json"
    url: https://raw.githubusercontent.com/thunlp/FewRel/278a2315d2138810a379cd8d5718914dc56e2582/data/val_wiki.json
    checksum: 3f25573428c0332cb64b367a275ab0c7
    description: FewRel 1.0 validation data (Han et al., MIT), for the zero-shot benchmark
    extra: true

workflows:
  all: [convert, train, assemble, evaluate, package]
  paper: [convert, paper-experiment]

commands:
  - name: convert
    help: Convert the corpus to corpus/NAME/{train,dev,test}.spacy
    script:
      - >-
        ${vars.relval} prepare '${vars.corpus}' corpus/{name} --assets '${vars.assets}'
        --format ${vars.format} --negative-label '${vars.negative_label}' --lang ${vars.lang}

  - name: inspect
    help: Show what the converted corpus holds and what is wrong with it
    script:
      - "${vars.relval} inspect corpus/{name}"

  - name: train
    help: Train ner (where the corpus marks all mentions), the classifier and the validator
    script:
      - "${vars.relval} train corpus/{name} training/{name} ${vars.training}"

  - name: assemble
    help: Join the components in training/NAME/pipeline and calibrate it on development data
    script:
      - >-
        ${vars.relval} assemble training/{name} training/{name}/pipeline
        --dev corpus/{name}/dev.spacy --precision ${vars.precision} --gpu-id ${vars.gpu_id}

  - name: evaluate
    help: Score the pipeline on the test data, into metrics/NAME.json, .html and .png
    script:
      - >-
        ${vars.relval} evaluate training/{name}/pipeline corpus/{name}/test.spacy
        --output metrics/{name}.json --gpu-id ${vars.gpu_id}

  - name: package
    help: Put the pipeline's wheel and spacy-relval's in packages/
    script:
      - "${vars.relval} package training/{name}/pipeline packages"

  - name: paper-experiment
    help: Repeat the experiment of Moreno et al. (2021) on semeval or tacred
    script:
      - >-
        ${vars.relval} paper corpus/{name} training/{name}/paper --output metrics/{name}-paper.json
        --encoder '${vars.encoder}' --gpu-id ${vars.gpu_id} --runs ${vars.runs}
        --validators ${vars.validators} --epochs ${vars.epochs} --sentences ${vars.sentences}
        --learn-rate ${vars.learn_rate}
