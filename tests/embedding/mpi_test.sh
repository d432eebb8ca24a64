#!/usr/bin/env bash
# Runs the Monte Carlo example as real processes on this machine: mpi_test.sh PROGRAM MPIEXEC
set -euo pipefail

program=$1
if [[ ! -x $program || ! -x ${2:-} ]]; then
  echo "skipped: there is no MPICH; tools/check installs it"
  [[ ${CI:-} == true ]] && exit 1 || exit 77
fi
# The launcher talks over loopback, and the ranks through shared memory.
mpiexec=("$2" -launcher fork -hosts 127.0.0.1 -localhost 127.0.0.1)
export UCX_TLS=self,sm UCX_LOG_LEVEL=error VARIATE_THREADS=1
# UCX would patch mmap, which the thread sanitizer has already replaced.
export UCX_MEM_EVENTS=no

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

fail() {
  echo "it is not true that $1"
  exit 1
}

run() {
  "${mpiexec[@]}" -n "$1" "$program" run "$2" "$3"
}

result=$(run 1 20 one)
echo "$result"
for ranks in 2 3; do
  [[ $(run "$ranks" 20 "on-$ranks") == "$result" ]] || fail "$ranks ranks give what one gives"
done

# The call on the geometric mean has a closed form, 5.4353, and pays less. The two means differ by
# 0.3296 on average, which bounds it from above. The standard error is 0.03.
awk '/^price/ { exit !($2 > 5.4353 - 0.15 && $2 < 5.4353 + 0.3296 + 0.15) }' <<<"$result" ||
  fail "the price is between its bounds"

best=$(tail -n 1 <<<"$result")
read -r _ path _ <<<"$best"
[[ $("${mpiexec[@]}" -n 1 "$program" replay "$path" | tail -n 1) == "$best" ]] ||
  fail "a path pays the same when it is replayed alone"

# A run that would take days is killed once it has saved something.
# shellcheck disable=SC2016 # Each rank's own shell expands these.
"${mpiexec[@]}" -n 2 sh -c 'echo $$ >"pid-$PMI_RANK" && exec "$0" run 999999999 killed' \
  "$program" &>killed.log &
launcher=$!
until [[ -f killed ]]; do
  kill -0 "$launcher" || fail "the long run starts: $(<killed.log)"
  sleep 0.01
done
kill -KILL "$(<pid-0)"
! wait "$launcher" || fail "the long run was killed"

blocks=$(($(od -A n -t u8 -N 8 killed) + 7))
[[ $(run 3 "$blocks" killed) == "$(run 1 "$blocks" unbroken)" ]] ||
  fail "a run that is resumed on other ranks gives what an unbroken one gives"
cmp killed unbroken
