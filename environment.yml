# mcreport with Quarto. From this folder:
#   conda env create -f environment.yml && conda activate mcreport
name: mcreport
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - quarto>=1.9
  - pip
  - pip:
      - .
