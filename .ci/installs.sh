#!/usr/bin/env bash
# Install from the sdist outside the checkout, with and without a C compiler. Needs the test extra and `build`.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

python -m build --quiet --outdir "$scratch" "$(dirname "$0")/.."  # the sdist, then a wheel from it
cd "$scratch"
mkdir source
tar -xzf ./*.tar.gz -C source --strip-components 1
python -m venv env

# Train and predict with what is installed, whose kernels must be $1, in a folder of that name.
use_install() (
    mkdir "$1" && cd "$1"
    PATH="$scratch/env/bin:$PATH" samples="$scratch/source/sample_data"
    dtree --version | grep -F "($1"
    for algorithm in auto id3 c45 cart; do
        dtree train "$samples/penguins.csv" -t species -a "$algorithm" -o "$algorithm.json" >/dev/null
        dtree predict "$algorithm.json" "$samples/penguins.csv" --proba -o "$algorithm.csv"
    done
    dtree train "$samples/diabetes.csv" -t progression --max-depth 4 -o regression.json >/dev/null
    dtree report auto.json -o ../report.html  # needs the package's data files
)

env/bin/pip install -q ./*.whl
use_install compiled

CC=no-such-compiler env/bin/pip install -q --force-reinstall --no-deps ./*.tar.gz
use_install interpreted
diff -r compiled interpreted

cd source  # the sdist holds no binaries, and `python -m` imports from here first
python -c 'from dtree_cli.kernels import compiled; assert not compiled()'
python -m pytest -n auto -m 'not reference and not service' tests/learn tests/model tests/table
