# Copy to .github/workflows/shapes.yml, and set the variable SHAPED_IMAGE to where you pushed the image.
name: shapes
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    env:
      SHAPED_IMAGE: ${{ vars.SHAPED_IMAGE }}
    steps:
      - uses: actions/checkout@v4
      - name: Check that the models are valid up to 512 tokens
        run: >-
          docker run --rm --read-only --network none --volume "$PWD:/work:ro" "$SHAPED_IMAGE"
          check --format github --assume 'seq <= 512' models
