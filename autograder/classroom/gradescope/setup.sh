#!/usr/bin/env bash
# Gradescope runs this once, to build its image. uv fetches a Python if the image's is too old.
set -euo pipefail
root="${AUTOGRADER_ROOT:-/autograder}"

if ! command -v uv > /dev/null; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install --yes python3-venv
    python3 -m venv "$root/uv"
    "$root/uv/bin/pip" install uv
    PATH="$root/uv/bin:$PATH"
fi

export UV_PYTHON_INSTALL_DIR="$root/python" UV_COMPILE_BYTECODE="${UV_COMPILE_BYTECODE:-1}"
make_venv=("$(command -v uv)" venv --python ">=3.11,<3.14" "$root/venv")
# Not a Python in root's home if that can be helped: student code may have to run as nobody.
PATH=/usr/local/bin:/usr/bin "${make_venv[@]}" || "${make_venv[@]}"
cd "$root/source/course"
# Not editable: student code may read the installed package, and must not read this folder.
grep -v '^-e' requirements.txt | uv pip install --python "$root/venv/bin/python" -r - .
