# Python from conda-forge, and the libraries of pyproject.toml from pip: conda-forge's are older.
name: stat302svd
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - pip
  - pip:
      - -e .[teach,test]
