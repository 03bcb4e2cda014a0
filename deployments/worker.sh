#!/bin/sh
# Create the pool, apply the deployments, and work. It needs PREFECT_API_URL, and climops installed.
set -eu
export DO_NOT_TRACK=1 PREFECT_LOGGING_EXTRA_LOGGERS=climops

prefect --no-prompt work-pool create climops --type process --overwrite
prefect --no-prompt deploy --all --prefect-file "$(dirname "$0")/prefect.yaml"
# One run at a time. A limit on the pool itself would stay taken by a run whose worker was killed.
exec prefect worker start --pool climops --limit 1
