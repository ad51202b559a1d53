# The peers and tools that the Python tests, the linters and the benchmark use. `./dev` installs them.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - onnx=1.21
  - onnxruntime=1.24.2=*cpu*
  - jax=0.10.2
  - jaxlib=0.10.2=cpu*
  - pytest
  - pytest-xdist
  - jsonschema
  - openapi-spec-validator
  - pyyaml
  - pip
  - scikit-build-core
  - ruff=0.16
  - mypy=1.20
  - actionlint
  - check-jsonschema
  - docker-compose
  - kustomize
