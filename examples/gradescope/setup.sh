#!/usr/bin/env bash
# Gradescope runs this once, when it builds the image. Add the languages of your course.
set -euo pipefail
apt-get update
apt-get install -y --no-install-recommends g++ default-jdk-headless python3
chmod +x /autograder/source/casejudge
