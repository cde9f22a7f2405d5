#!/usr/bin/env bash
# Lints the workflow in docs/github-actions.md. It needs actionlint, which also uses ShellCheck if that is there.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck disable=SC2016 # The backticks are Markdown's.
sed -n '/^```yaml$/,/^```$/{/^```/!p;}' docs/github-actions.md | actionlint -stdin-filename hubo.yml -
