#!/bin/sh
# Stands in for `tensorflow_model_server` by running the pinned image (Linux only):
#   MANET_MODEL_SERVER=serving/docker_model_server.sh .venv/bin/pytest tests/serving
root=$(cd "$(dirname "$(realpath "$0")")/.." && pwd)
image=$(sed -n 's/^FROM //p' "$root/serving/Dockerfile")
temporary=${TMPDIR:-/tmp}
exec docker run --rm --init --network host \
  --volume "$root:$root:ro" --volume "$temporary:$temporary:ro" \
  --entrypoint tensorflow_model_server "$image" "$@"
