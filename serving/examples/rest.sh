#!/bin/sh
# Usage: serving/examples/rest.sh [http://localhost:8501]
# Both fields are required; send "" for a missing one.
curl --silent --show-error --fail-with-body \
  "${1:-http://localhost:8501}/v1/models/manet:predict" \
  --data '{"instances": [{"title": "Graph neural networks for traffic forecasting", "abstract": ""}]}'
