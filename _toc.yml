format: jb-book
root: book/intro
parts:
  - caption: The paper
    chapters:
      - file: book/background
      - file: book/language
      - file: book/models
      - file: notebooks/exp1_simple
      - file: notebooks/exp2_addjump
      - file: notebooks/exp3_length
      - file: notebooks/exp4_composed_jump
      - file: notebooks/exp5_representations
      - file: notebooks/exp6_translation
      - file: notebooks/exp7_architectures
      - file: book/explorer
      - file: book/discussion
  - caption: What solves SCAN
    chapters:
      - file: notebooks/exp8_meta_seq2seq
      - file: notebooks/exp9_augmentation
      - file: notebooks/exp14_leaderboard
      - file: notebooks/exp15_rules
  - caption: Beyond SCAN
    chapters:
      - file: book/take_the_test
      - file: notebooks/exp19_people
      - file: notebooks/exp17_beyond_scan
      - file: notebooks/exp18_pretrained
  - caption: What training teaches
    chapters:
      - file: notebooks/exp10_curriculum
      - file: notebooks/exp11_input_structure
      - file: notebooks/exp12_vars
      - file: notebooks/exp13_symbol_correctness
      - file: notebooks/exp16_levers
  - caption: The verdict
    chapters:
      - file: book/scorecard
      - file: book/ending
  - caption: Manual
    chapters:
      - file: book/manual/installing
      - file: book/manual/rerunning
      - file: book/manual/own_data
      - file: book/manual/own_models
      - file: book/manual/comparing
      - file: notebooks/tutorial_own_model
      - file: book/manual/methods
      - file: book/manual/prompting
  - caption: Reference
    chapters:
      - file: book/manual/command_line
      - file: book/manual/api
      - file: book/manual/records
      - file: book/manual/performance
      - file: book/manual/architecture
      - file: book/methods
      - file: book/glossary
      - file: book/references
