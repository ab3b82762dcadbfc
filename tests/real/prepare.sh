#!/usr/bin/env bash
# Put llama-server and SmolLM2-135M-Instruct in the given folder, once. Needs micromamba.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
cd "$1"

if [ ! -x llama/bin/llama-server ]; then
  command -v micromamba >/dev/null || { echo "Install micromamba first: it fetches llama.cpp." >&2; exit 2; }
  micromamba create --quiet --yes --prefix "$PWD/llama" --channel conda-forge 'llama.cpp=*=cpu*'
fi

if [ ! -f smol.gguf ]; then
  python3 -m venv tools
  tools/bin/pip install --quiet gguf huggingface_hub
  tools/bin/hf download HuggingFaceTB/SmolLM2-135M-Instruct \
    config.json model.safetensors tokenizer.json tokenizer_config.json --local-dir smol
  tools/bin/python "$here/smol_to_gguf.py" smol smol.part
  mv smol.part smol.gguf
fi
