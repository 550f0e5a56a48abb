#!/usr/bin/env bash
# Proves a deployment from inside the API's container: uploads a clip, renders it with a title, and checks the result.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"
export RENDERHALL_URL=http://127.0.0.1:$PORT/mcp
export RENDERHALL_API_KEY=${RENDERHALL_API_KEY:-$(cat "$(dirname "$RENDERHALL_SETTINGS")/api-key")}

ffmpeg -v error -f lavfi -i testsrc2=s=320x180:r=25:d=2 -f lavfi -i sine=d=2 clip.mp4
cat > smoke.json << 'JSON'
{ "scenes": [{ "duration": 1, "layers": [{ "text": "Renderhall" }] }, { "source": "clip.mp4" }], "loudness": -16 }
JSON
renderhall render smoke.json

frames=$(ffprobe -v error -count_frames -select_streams v -show_entries stream=nb_read_frames -of csv=p=0 smoke.mp4)
echo "The render has $frames of 75 frames."
[ "$frames" = 75 ]
