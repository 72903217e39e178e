#!/usr/bin/env bash
# Installs NVIDIA's libraries that the GPU checks use, apart from the environment. None needs a GPU.
# They are proprietary and for checks only. Usage: tests/models/install_checks.sh [PYTHON]
set -euo pipefail
python=${1:-"$(dirname "$0")/../../.venv/bin/python"}
checks=$("$python" -c 'import sys; print(sys.prefix)')/nvidia-checks

install() {
    local folder=$checks/$1
    shift
    if [[ "$(cat "$folder/installed" 2>/dev/null)" != "$*" ]]; then
        rm -rf "$folder"
        "$python" -m pip install --quiet --no-deps --only-binary :all: --target "$folder" "$@"
        echo "$*" >"$folder/installed"
    fi
}

install tensorrt-rtx tensorrt-rtx-cu12-libs==1.7.1.116 tensorrt-rtx-cu12-bindings==1.7.1.116
install tensorrt-10.3 tensorrt-cu12-bindings==10.3.0
install tensorrt-10.16 tensorrt-cu12-bindings==10.16.1.11
install tensorrt-11 tensorrt-cu12-bindings==11.4.0.106
install cuda-bindings cuda-bindings==12.9.11 cuda-pathfinder
