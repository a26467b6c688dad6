#!/bin/sh
# Plays a few steps on each stock track with a real model. See docs/baseline.md for the server.
# Usage: OPENAI_BASE_URL=http://127.0.0.1:8000/v1 examples/local-model/run.sh [OUT]
set -eu
out=${1:-runs/local-model}
mkdir -p "$out"
for track in pure-vision dom-assisted code-exec; do
    cat > "$out/$track.yaml" <<END
version: 1
name: $track-short
extends: $track
budgets: {steps: 3, model_calls: 4}
END
    fogbox run "${GAME:-maze}" --track "$out/$track.yaml" --seed 1 --out "$out" \
        --agent "model:openai-compatible/${MODEL:-smolvlm}" \
        --model-setting images=1 --model-setting max_tokens=48 \
        --model-setting temperature=0 --model-setting timeout=1200
done
