# Add to .gitlab-ci.yml, and set the variable SHAPED_IMAGE to an image built with `--target shell`.
shapes:
  stage: test
  image: $SHAPED_IMAGE
  script:
    - shaped check --assume 'seq <= 512' models
  rules:
    - changes: ["models/**/*"]
