export TATARA_CACHE_DIR="$job/cache"
# An empty folder is not saved, and the next run would get an older state back.
mkdir -p "$job/cache/state" && date >"$job/cache/state/last-run"
