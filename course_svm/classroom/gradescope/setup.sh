#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail
umask 022
export DEBIAN_FRONTEND=noninteractive

# Ubuntu 22.04's python3 is too old, and later systems have no python3.11.
apt-get update -q
apt-get install -qy --no-install-recommends libseccomp2 python3.11-venv ||
    apt-get install -qy --no-install-recommends libseccomp2 python3-venv
"$(command -v python3.11 || command -v python3)" -m venv /opt/course-svm

# The instructor's versions if this Python can have them, and otherwise any that the course supports.
cd /autograder/source
pip="/opt/course-svm/bin/pip install --no-cache-dir --only-binary :all: -r requirements.txt"
$pip -c versions.txt || $pip

bash run_autograder --prove
