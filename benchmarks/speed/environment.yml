# mcreport beside its peers. From this folder:
#   conda env create -f environment.yml && conda activate mcreport-peers
name: mcreport-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - quarto>=1.9
  - r-lme4
  - r-mcr
  - r-rmarkdown
  - r-robslopes
  - pip
  - pip:
      - ../..
