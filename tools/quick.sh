# shellcheck shell=bash
# shellcheck disable=SC2154 # tools/check sources this, and sets the variables.
# The step `quick` of tools/check.

# Tests stop after this many seconds in all, so that the verdict comes soon.
quick_test_seconds=75

# What differs from HEAD, or else what the last commit changed.
changed_files() {
  { git diff --name-only HEAD && git ls-files --others --exclude-standard; } | grep . ||
    git diff --name-only HEAD~
}

# The C++ tests that are named after a file or include its header, or else those of its folder.
tests_near() {
  local stem=${1%.*} all
  mapfile -t all < <(find tests -name '*_test.cpp' ! -path 'tests/fuzz/*')
  {
    printf '%s\n' "${all[@]}" | grep -F -e "$1" -e "/${stem##*/}_test.cpp"
    grep --files-with-matches -F "$stem.hpp" "${all[@]}"
  } | grep . || printf '%s\n' "${all[@]}" | grep "/$(basename "$(dirname "$1")")[/_]"
}

# within_time NAME COMMAND...: runs a test in the time that is left, or else notes it as skipped.
within_time() {
  local left=$((deadline - SECONDS)) status=124 log=$build/quick.log
  if ((left > 0)); then
    status=0
    timeout "$left" "${@:2}" &>"$log" || status=$?
  fi
  case $status in
    0) say "passed $1" ;;
    124) skipped+=("$1") ;;
    *) cat "$log" && return 1 ;;
  esac
}

check_quickly() {
  local changed file program step deadline status=0 samplers="" tests=() python_tests=()
  local -x VARIATE_CACHE_DIR=$build/tests/cache VARIATE_PROGRAM=$build/variate
  changed=$(changed_files) || die "git shows no change to check"
  for file in $changed; do
    case $file in
      tests/python/test_*.py) [[ ! -f $file ]] || python_tests+=("$file") ;;
      tools/python/*) python_tests+=(tests/python/test_{functions,errors,generator}.py) ;;
      distributions/samplers/*/*)
        samplers+=,$(basename "${file%.*}")
        tests+=(tests/distributions/fit_test.cpp)
        ;;&
      *.[ch]pp) mapfile -t -O "${#tests[@]}" tests < <(tests_near "$file") ;;
    esac
  done
  # clang-tidy sees a header through the source beside it.
  # shellcheck disable=SC2034 # Read by tools/check.
  only_files=$changed$'\n'${changed//.hpp/.cpp}
  start_tidy || say "clang-tidy could not start"

  mapfile -t tests < <(printf '%s\n' "${tests[@]}" | grep . | sort -u)
  exclusively provide_back_ends || return 1
  for program in tools $(printf '%s\n' "${tests[@]}" | cut -d/ -f2 | uniq); do
    exclusively build_target "test_$program" || return 1
  done
  ((${#python_tests[@]} == 0)) || exclusively build_target variate_python || return 1

  deadline=$((SECONDS + quick_test_seconds))
  within_time "the manual's structure" "$python" -B tests/docs/structure_test.py || status=1
  within_time "the digests" "$build/tests/test_tools" --source-file='*/digests_test.cpp' || status=1
  if ((${#python_tests[@]} > 0)); then
    PYTHONPATH=$build/tools/python within_time "the nearest Python tests" \
      "$python_environment/bin/pytest" --quiet "${python_tests[@]}" || status=1
  fi
  # The tests that loop over distributions take only the changed ones.
  [[ -z $samplers ]] || local -x VARIATE_TEST_DISTRIBUTIONS=${samplers#,}
  for file in "${tests[@]}"; do
    program=$build/tests/test_$(cut -d/ -f2 <<<"$file")
    within_time "$file" "$program" --source-file="*$file" || status=1
  done
  for step in format shellcheck ruff mypy web tidy; do
    "step_$step" || status=1
  done
  say "left out: all other tests, the steps install and generated, and the linters on other files"
  return "$status"
}
