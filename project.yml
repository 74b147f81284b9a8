title: Relation extraction with a classifier and a validator
description: >-
  Trains a pipeline that reads text and returns validated (head, label, tail) triplets.
  Run `python -m spacy project run all . --vars.corpus NAME`; the dot is needed before any --vars.

vars:
  # starter, conll04, semeval, tacred, or the path of your own file or folder.
  # For the distant and adapt workflows, raw text: gigaword, another name in assets, or a path.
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

  # Distant supervision. Seeds are names or files, with commas between.
  seeds: wordnet,haspartkb,attributes,parts
  parser: en_core_web_sm
  max_distance: 6
  # The corpus's size in triplets for each label. 0 takes all.
  per_label: 1500
  # For the thesis's protocol: labels matched, split shuffle.
  labels: stated
  split: pairs
  # validate lets the zero-shot validator discard labels.
  check: no-validate
  # Steps of Matching the Blanks, on the text's first so many words.
  blanks: 0
  blanks_words: 2000000
  # The name of the corpus to adapt from. Empty: the one that the distant workflow trained on.
  base: ""
  # Annotated texts that adaptation trains on too, as far as the seeds have their labels.
  annotated: assets/starter/train.jsonl,assets/starter/prose.jsonl
  # With those to learn from, adaptation can take on pairs that are further apart.
  adapt_distance: 10
  # The F1 points that int8 weights may lose.
  max_loss: 0.5

  # For `deps`: the files that the values above name. `spacy project run` works these out.
  # Weasel would merge one of them with an item before it that ends in a variable.
  corpus_files: "${vars.assets}/${vars.corpus}"
  model_files: corpus/${vars.name}/train.spacy
  label_files: "${vars.corpus_files}"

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
  - dest: "${vars.assets}/seeds/hasPartKB.jsonl.bz2"
    url: https://raw.githubusercontent.com/tetherless-world/mowgli-etl/28c19eba41e03e053ae4addff56a313d926e18d7/data/has_part/extracted/hasPartKB.jsonl.bz2
    checksum: 0f91dbe43cdca769a166bed002fdb3d2
    description: hasPartKB (AllenAI), seeds for PartOf
  - dest: "${vars.assets}/seeds/WNdb-3.0.tar.gz"
    url: https://wordnetcode.princeton.edu/3.0/WNdb-3.0.tar.gz
    description: WordNet 3.0 (Princeton University), seeds for Hypernymy and PartOf

workflows:
  all:
    [convert, configure, train-classifier, train-validator, train-ner, assemble, evaluate, package]
  train: [configure, train-classifier, train-validator, train-ner]
  fast:
    [convert, configure, train-classifier, train-validator, train-ner, assemble, evaluate, optimize,
     package-optimized]
  distant: [pretrain, label, train-distant, assemble, evaluate, compare, package]
  adapt: [label-domain, train-adapted, evaluate, compare-adapted, package]
  paper: [convert, paper-experiment]

commands:
  - name: convert
    help: Convert the corpus to corpus/NAME/{train,dev,test}.spacy
    script:
      - >-
        python -m spacy_relval prepare "${vars.corpus}" corpus/${vars.name}
        --assets "${vars.assets}" --format ${vars.format} --negative-label "${vars.negative_label}"
        --lang ${vars.lang}
    deps: ["${vars.corpus_files}"]
    outputs: ["corpus/${vars.name}"]

  - name: inspect
    help: Show what the converted corpus holds and what is wrong with it
    script:
      - python -m spacy_relval inspect corpus/${vars.name}
    deps: ["corpus/${vars.name}"]

  - name: configure
    help: Fit the classifier's and the validator's configs to the corpus
    script:
      - >-
        python -m spacy_relval train corpus/${vars.name} training/${vars.name} --only-configs
        --only classifier --only validator --preset "${vars.preset}" --encoder "${vars.encoder}"
        --validator-encoder "${vars.validator_encoder}" --schema "${vars.schema}"
        --lang ${vars.lang} --seed ${vars.seed} --max-steps ${vars.max_steps}
    deps: ["corpus/${vars.name}", "configs", "${vars.model_files}"]
    outputs: ["training/${vars.name}/classifier.cfg", "training/${vars.name}/validator.cfg"]

  - name: train-classifier
    help: Train the classifier
    script:
      - >-
        python -m spacy train training/${vars.name}/classifier.cfg
        --output training/${vars.name}/classifier --gpu-id ${vars.gpu_id}
    deps:
      - "training/${vars.name}/classifier.cfg"
      - "corpus/${vars.name}/train.spacy"
      - "corpus/${vars.name}/dev.spacy"
      - "${vars.model_files}"
    outputs: ["training/${vars.name}/classifier"]

  - name: train-validator
    help: Train the validator
    script:
      - >-
        python -m spacy train training/${vars.name}/validator.cfg
        --output training/${vars.name}/validator --gpu-id ${vars.gpu_id}
    deps:
      - "training/${vars.name}/validator.cfg"
      - "corpus/${vars.name}/train.spacy"
      - "corpus/${vars.name}/dev.spacy"
      - "${vars.model_files}"
    outputs: ["training/${vars.name}/validator"]

  - name: train-ner
    help: Train ner, if the corpus marks all mentions
    script:
      - >-
        python -m spacy_relval train corpus/${vars.name} training/${vars.name} --only ner
        --preset "${vars.preset}" --encoder "${vars.encoder}" --lang ${vars.lang}
        --seed ${vars.seed} --max-steps ${vars.max_steps} --gpu-id ${vars.gpu_id}
    deps:
      - "configs"
      - "corpus/${vars.name}/train.spacy"
      - "corpus/${vars.name}/dev.spacy"
      - "${vars.model_files}"
    outputs: ["training/${vars.name}/ner"]

  - name: assemble
    help: Join the components in training/NAME/pipeline and calibrate it on development data
    script:
      - >-
        python -m spacy_relval assemble training/${vars.name} training/${vars.name}/pipeline
        --dev corpus/${vars.name}/dev.spacy --precision ${vars.precision} --gpu-id ${vars.gpu_id}
    deps:
      - "training/${vars.name}/classifier"
      - "training/${vars.name}/validator"
      - "training/${vars.name}/ner"
      - "corpus/${vars.name}/dev.spacy"
    outputs: ["training/${vars.name}/pipeline"]

  - name: evaluate
    help: Score the pipeline on the test data, into metrics/NAME.json, .html and .png
    script:
      - >-
        python -m spacy_relval evaluate training/${vars.name}/pipeline
        corpus/${vars.name}/test.spacy --output metrics/${vars.name}.json --gpu-id ${vars.gpu_id}
    deps: ["training/${vars.name}/pipeline", "corpus/${vars.name}/test.spacy"]
    outputs: ["metrics/${vars.name}.json", "metrics/${vars.name}.html", "metrics/${vars.name}.png"]

  - name: package
    help: Run spacy package with a rising version, and put spacy-relval's wheel beside its own
    script:
      - python -m spacy_relval package training/${vars.name}/pipeline packages
    deps: ["training/${vars.name}/pipeline"]
    outputs: ["packages"]

  - name: optimize
    help: Export the pipeline to ONNX Runtime with int8 weights, as training/NAME/optimized
    script:
      - >-
        python -m spacy_relval optimize training/${vars.name}/pipeline
        training/${vars.name}/optimized --dev corpus/${vars.name}/dev.spacy
        --max-loss ${vars.max_loss}
    deps: ["training/${vars.name}/pipeline", "corpus/${vars.name}/dev.spacy"]
    outputs: ["training/${vars.name}/optimized"]

  - name: package-optimized
    help: Package the optimised pipeline
    script:
      - python -m spacy_relval package training/${vars.name}/optimized packages
    deps: ["training/${vars.name}/optimized"]
    outputs: ["packages"]

  - name: pretrain
    help: Pretrain the encoder by Matching the Blanks, if vars.blanks asks for steps
    script:
      - >-
        python -m spacy_relval pretrain "${vars.corpus}" training/${vars.name}/blanks
        --assets "${vars.assets}" --steps ${vars.blanks} --words ${vars.blanks_words}
        --encoder "${vars.encoder}" --parser "${vars.parser}" --seed ${vars.seed}
        --gpu-id ${vars.gpu_id}
    deps: ["${vars.corpus_files}"]
    outputs: ["training/${vars.name}/blanks"]

  - name: label
    help: Label raw text with the seeds, into corpus/NAME/{train,dev,test}.spacy
    script:
      - >-
        python -m spacy_relval distant "${vars.corpus}" corpus/${vars.name}
        --assets "${vars.assets}" --seeds "${vars.seeds}" --parser "${vars.parser}"
        --schema "${vars.schema}" --per-label ${vars.per_label} --labels ${vars.labels}
        --split ${vars.split} --seed ${vars.seed} --${vars.check} --gpu-id ${vars.gpu_id}
        --max-distance ${vars.max_distance}
    deps: ["${vars.label_files}"]
    outputs: &labelled
      - "corpus/${vars.name}/train.spacy"
      - "corpus/${vars.name}/dev.spacy"
      - "corpus/${vars.name}/test.spacy"
      - "corpus/${vars.name}/schema.json"
      - "corpus/${vars.name}/mentions"

  - name: train-distant
    help: Train the classifier and the validator on the labelled text
    script:
      - >-
        python -m spacy_relval train corpus/${vars.name} training/${vars.name}
        --preset "${vars.preset}" --encoder "${vars.encoder}"
        --validator-encoder "${vars.validator_encoder}" --schema "${vars.schema}"
        --lang ${vars.lang} --seed ${vars.seed} --max-steps ${vars.max_steps}
        --blanks ${vars.blanks} --gpu-id ${vars.gpu_id}
    deps:
      - "configs"
      - "corpus/${vars.name}/train.spacy"
      - "corpus/${vars.name}/dev.spacy"
      - "corpus/${vars.name}/mentions"
      - "training/${vars.name}/blanks"
      - "${vars.model_files}"
    outputs:
      - "training/${vars.name}/classifier"
      - "training/${vars.name}/validator"
      - "training/${vars.name}/mentions"

  - name: compare
    help: Score each relation, with and without blanks, and plot the epochs
    script:
      - >-
        python -m spacy_relval compare training/${vars.name} corpus/${vars.name}/test.spacy
        --output metrics/${vars.name}-relations.json --gpu-id ${vars.gpu_id}
    deps:
      - "training/${vars.name}/classifier"
      - "training/${vars.name}/pipeline"
      - "corpus/${vars.name}/test.spacy"
    outputs: ["metrics/${vars.name}-relations.json"]

  - name: label-domain
    help: Label the domain's text, keeping to the split of the corpus to adapt from
    script:
      - >-
        python -m spacy_relval distant "${vars.corpus}" corpus/${vars.name}
        --assets "${vars.assets}" --seeds "${vars.seeds}" --parser "${vars.parser}"
        --schema "${vars.schema}" --per-label ${vars.per_label} --labels ${vars.labels}
        --split ${vars.split} --seed ${vars.seed} --${vars.check} --gpu-id ${vars.gpu_id}
        --max-distance ${vars.adapt_distance} --after corpus/${vars.base}
        --annotated "${vars.annotated}"
    deps: ["corpus/${vars.base}/parts.json", "${vars.label_files}"]
    outputs: *labelled

  - name: train-adapted
    help: Go on training the pipeline on the domain's corpus, into training/NAME/pipeline
    script:
      - >-
        python -m spacy_relval adapt training/${vars.base}/pipeline corpus/${vars.name}
        training/${vars.name} --earlier corpus/${vars.base} --configs configs
        --preset "${vars.preset}" --seed ${vars.seed} --precision ${vars.precision}
        --max-steps ${vars.max_steps} --gpu-id ${vars.gpu_id}
    deps:
      - "configs"
      - "training/${vars.base}/pipeline"
      - "corpus/${vars.name}/train.spacy"
      - "corpus/${vars.name}/dev.spacy"
      - "corpus/${vars.name}/mentions"
    outputs: ["training/${vars.name}/pipeline"]

  - name: compare-adapted
    help: Score each relation before and after adaptation, and plot the epochs
    script:
      - >-
        python -m spacy_relval compare training/${vars.name} corpus/${vars.name}/test.spacy
        --before training/${vars.base} --output metrics/${vars.name}-relations.json
        --gpu-id ${vars.gpu_id}
    deps:
      - "training/${vars.base}/pipeline"
      - "training/${vars.name}/pipeline"
      - "corpus/${vars.name}/test.spacy"
    outputs: ["metrics/${vars.name}-relations.json"]

  - name: paper-experiment
    help: Repeat the experiment of Moreno et al. (2021) on semeval or tacred
    script:
      - >-
        python -m spacy_relval paper corpus/${vars.name} training/${vars.name}/paper
        --output metrics/${vars.name}-paper.json --encoder "${vars.encoder}" --runs ${vars.runs}
        --validators ${vars.validators} --epochs ${vars.epochs} --sentences ${vars.sentences}
        --learn-rate ${vars.learn_rate} --gpu-id ${vars.gpu_id}
    deps: ["corpus/${vars.name}", "configs", "${vars.model_files}"]
    outputs: ["metrics/${vars.name}-paper.json"]
