# With compose.yaml: the pretrained models. docs/operate/docker.md says how to download their weights.
services:
  segment:
    image: longtake-models
    build: {context: .., dockerfile: docker/Dockerfile, target: models}
    environment:
      LONGTAKE_PRETRAINED: ${LONGTAKE_PRETRAINED:?set it to 1 in .env, so that every service knows}
    volumes: ["models:/srv/longtake/models"]
