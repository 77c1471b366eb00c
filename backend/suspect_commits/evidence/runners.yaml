# What counts as a check, and how to read its output. Lists of flags and words are separated by spaces.
#
# An entry of `wrappers`, `runners` or `tasks`:
#   commands    the words that start it (default: the entry's name); options may stand between them
#   valued      flags that take a value
#   folder      flags whose value is the folder that it runs in, or its Cargo.toml
#   no_run      flags with which it checks nothing
# A wrapper starts the command that follows its options and `skip` more words, or else one of the flags in `after`.
# A runner also has:
#   kind        test, build, ci, lint (never proof) or query (it only looks something up)
#   output      the `formats` that it prints
#   filters     flags whose value limits the tests that run
#   skips       flags whose value names tests or files to leave out
#   packages    flags whose value is a package to run in; filters then narrow it further
#   operands    what its other words are: paths (default), filters, goals (judged like task names) or ignored
#   build_only  flags with which a test runner only compiles
#   needs       text that its arguments must hold
#   silent      it prints nothing when it passes
#   compiles    a passing test run of the same code shows that this would pass too
# A task's kind comes from its output, from the commands that it echoes, or from `task_words`.
#
# A format has a kind, a `source` (recorded: tests/runner_output has its real output; docs: taken from its
# documentation), and lists of [text, pattern]. A pattern is matched at the start of each line that holds the text.
#   failed      a summary that counts a failure; it wins over any exit status
#   passed      a summary of success
#   errors      a sign of failure, trusted unless the runner's own exit status was 0
#   empty       no test was found
#   refused     it rejected its arguments or could not fetch what it needs; this wins over `failed`
#   pending     a check has not ended yet
#   names       group 1 names a test or file that failed
# A format of kind `task` is a task runner's own tally. It is read last, and has the kind of the task.
# A format with `too_plain` has lines that any program might print, so it is read only when its runner is named.

wrappers:
  env: {valued: -u --unset, folder: -C --chdir}
  plain: {commands: [time, nohup, exec, caffeinate, chronic, unbuffer, stdbuf, rtk, rtk proxy, rtk test, rtk err, rtk summary, rtk lint, c8, nyc, cross-env]}
  command: {no_run: -v -V}
  nice: {valued: -n}
  sudo: {valued: -u -g}
  timeout: {commands: [timeout, gtimeout], valued: -k -s --kill-after --signal, skip: 1}
  xvfb-run: {valued: -s -n --server-args}
  xargs: {valued: -n -P -I -L -d}
  dotenv: {valued: -e -c -v}
  python: {commands: [python -m, pypy -m, py -m], valued: -W -X}
  coverage: {commands: [coverage run], valued: --source --rcfile --data-file}
  uv:
    commands: [uv run, uvx, uv tool run]
    valued: --with --python -p --extra --group --package --project --env-file --from --with-requirements
    folder: --directory
  python-environments: {commands: [poetry run, pipenv run, pdm run, rye run, pipx run, pixi run], folder: -C}
  conda: {commands: [conda run, mamba run, micromamba run], valued: -n --name -p --prefix, folder: --cwd}
  npx:
    commands: [npx, bunx, pnpx, bun x, npm exec, pnpm exec, pnpm dlx, yarn exec, yarn dlx, vp exec, vpx]
    valued: -p --package --filter -F -w --workspace
    folder: -C --dir --prefix --cwd
  bundle: {commands: [bundle exec]}
  composer: {commands: [composer exec]}
  mise: {commands: [mise exec, mise x], operands: versions, folder: -C --cd}
  secrets: {commands: [doppler run, op run, infisical run, dotenvx run, aws-vault exec], operands: versions}
  nix: {commands: [nix develop, nix shell], after: -c --command}
  dev-shells: {commands: [devenv shell, devbox run, flox activate], after: --}
  direnv: {commands: [direnv exec], skip: 1}
  rustup: {commands: [rustup run], skip: 1}
  docker:
    commands: [docker compose run, docker compose exec, docker-compose run, docker-compose exec, docker exec,
               docker run, podman run, podman exec]
    valued: -f --file -e --env --env-file -w --workdir -u --user -v --volume -p --name --network --profile
      --platform --entrypoint
    skip: 1

runners:
  pytest:
    commands: [pytest, py.test]
    kind: test
    output: pytest rtk-test
    filters: -k -m
    skips: --ignore --deselect
    valued: -n -p -c -o -W --tb --maxfail --timeout --cov --cov-report --rootdir --durations
    no_run: --collect-only --co --fixtures --markers --setup-plan
  unittest: {commands: [unittest, unittest discover], kind: test, output: unittest, operands: filters, filters: -k, valued: -s -p -t}
  django: {commands: [manage.py test, python manage.py test, django-admin test], kind: test, output: unittest, operands: filters}
  mypy: {kind: build, output: mypy rtk-build, valued: --config-file -p -m --python-version}
  pyright: {commands: [pyright, basedpyright], kind: build, output: pyright, valued: -p --project}
  jest:
    kind: test
    output: jest
    filters: -t --testNamePattern --testPathPattern --testPathPatterns
    skips: --testPathIgnorePatterns
    valued: -c --config --maxWorkers -w
    no_run: --listTests --showConfig
  vitest:
    commands: [vitest, vitest run, vp test, vp test run]
    kind: test
    output: vitest rtk-test
    filters: -t --testNamePattern --project
    skips: --exclude
    valued: -c --config --reporter --pool
    folder: --root -C
  mocha: {kind: test, output: mocha, filters: -g --grep, skips: --ignore --exclude, valued: -r --require --timeout -R --reporter}
  playwright: {commands: [playwright test], kind: test, output: playwright rtk-test, filters: -g --grep --project, skips: --grep-invert, valued: -c --config --reporter --workers, no_run: --list}
  node-test: {commands: [node --test, tsx --test], kind: test, output: node, filters: --test-name-pattern, skips: --test-skip-pattern, valued: --import --require}
  bun-test: {commands: [bun test], kind: test, output: bun, filters: -t --test-name-pattern, valued: --timeout, folder: --cwd}
  deno-test: {commands: [deno test], kind: test, output: deno deno-check, filters: --filter, build_only: --no-run}
  deno-check: {commands: [deno check], kind: build, output: deno-check, operands: ignored}
  tsc: {commands: [tsc, vue-tsc, tsgo], kind: build, output: tsc rtk-build, valued: -p --project, operands: ignored, silent: true, no_run: --init --showConfig -v}
  bundlers: {commands: [vite build, next build, astro build, nuxt build, webpack, bun build, ng build, vp build, vp pack], kind: build, output: vite tsc, operands: ignored}
  type-checkers: {commands: [svelte-check, astro check, ty check, dart analyze, flutter analyze], kind: build, operands: ignored}
  nix:  # `switch` builds the system before it changes to it
    commands: [nix flake check, nix build, nix-build, darwin-rebuild build, darwin-rebuild switch, nixos-rebuild build,
               nixos-rebuild switch, home-manager build, home-manager switch, nh os build, nh os switch,
               nh darwin build, nh darwin switch, nh home build, nh home switch]
    kind: build
    operands: ignored
    no_run: --rollback --dry -n
  django-check: {commands: [manage.py check, python manage.py check, django-admin check], kind: build, operands: ignored}
  wrangler: {commands: [wrangler deploy], kind: build, operands: ignored, build_only: --dry-run, needs: --dry-run}
  hugo: {kind: build, output: hugo, operands: ignored, valued: -s --source -e --environment -d --destination -b --baseURL, no_run: -w --watch}
  jekyll: {commands: [jekyll build], kind: build, output: jekyll, operands: ignored, no_run: -w --watch}
  bats: {kind: test, output: bats, filters: -f --filter, valued: -j --jobs -F --formatter, no_run: -c --count}
  go-test:
    commands: [go test, gotestsum]
    kind: test
    output: go-test go-build rtk-test
    filters: -run -bench -fuzz
    skips: -skip
    valued: -tags -count -timeout -p -parallel -coverprofile -o --format
    folder: -C
    no_run: -list -n
    build_only: -c
  go-build: {commands: [go build, go vet], kind: build, output: go-build rtk-build, valued: -o -tags -ldflags, folder: -C, silent: true, compiles: true}
  cargo-test:
    commands: [cargo test, cargo t, cargo nextest run, cargo insta test]
    kind: test
    output: cargo-test nextest rustc rtk-test
    operands: filters
    filters: --test -E
    packages: -p --package
    folder: --manifest-path
    skips: --skip
    valued: --features -F --target -j --bin --test-threads --profile
    no_run: --list
    build_only: --no-run
  cargo-build:
    commands: [cargo build, cargo b, cargo check, cargo c, cargo clippy, cargo package]
    no_run: --list -l --no-verify
    folder: --manifest-path
    kind: build
    output: rustc rtk-build
    operands: ignored
    compiles: true
  maven: {commands: [mvn, mvnw], kind: build, output: surefire maven, operands: goals, filters: -Dtest, packages: -pl, valued: -f -P -T, build_only: -DskipTests -Dmaven.test.skip, compiles: true}
  gradle: {commands: [gradle, gradlew], kind: build, output: gradle-test gradle, operands: goals, filters: --tests, valued: -x, folder: -p, compiles: true}
  dotnet-test: {commands: [dotnet test], kind: test, output: dotnet-test msbuild, filters: --filter, valued: -c --configuration -v --verbosity -l --logger -f, no_run: --list-tests -t}
  dotnet-build: {commands: [dotnet build, dotnet publish, msbuild], kind: build, output: msbuild, valued: -c --configuration -v --verbosity -o -f -r, compiles: true}
  rspec: {kind: test, output: rspec, filters: -e --example -t --tag, valued: -f --format}
  rails: {commands: [rails test], kind: test, output: minitest, filters: -n --name}
  phpunit: {commands: [phpunit, pest, php artisan test], kind: test, output: phpunit, filters: --filter --testsuite --group, valued: -c}
  swift-test: {commands: [swift test], kind: test, output: xctest, filters: --filter, folder: --package-path}
  swift-build: {commands: [swift build], kind: build, output: swift cc, folder: --package-path, compiles: true}
  xcodebuild: {kind: build, output: xctest swift, operands: goals, valued: -scheme -project -workspace -destination -configuration, compiles: true}
  mix-test: {commands: [mix test], kind: test, output: exunit mix, filters: --only}
  mix-compile: {commands: [mix compile], kind: build, output: mix, compiles: true}
  ctest: {kind: test, output: ctest, filters: -R -L, valued: -j -C --test-dir, no_run: -N}
  cc: {commands: [cc, gcc, g++, clang, clang++, cmake --build, ninja, javac], kind: build, output: cc, operands: ignored, silent: true, compiles: true}
  gh-checks: {commands: [gh pr checks], kind: ci, output: gh-checks, operands: ignored, no_run: --web}
  gh-run: {commands: [gh run watch], kind: ci, output: gh-run, operands: ignored}
  gh-runs: {commands: [gh run view, gh run list], kind: ci, operands: ignored, no_run: --web --log-failed}
  gh-pull-request: {commands: [gh pr view], kind: ci, operands: ignored, needs: statusCheckRollup}
  hosted-builds:  # their answers are not read, so they prove nothing, but a check may have run
    commands: [glab ci status, glab ci view, glab ci get, glab ci list, glab ci trace, az pipelines runs list,
               az pipelines runs show, aws amplify get-job, aws amplify list-jobs, aws codebuild batch-get-builds,
               gcloud builds describe, gcloud builds list, gcloud builds log, vercel inspect, netlify watch]
    kind: ci
    operands: ignored
    valued: --profile --region --project
  terraform: {commands: [terraform validate, tofu validate], kind: build, output: terraform, folder: -chdir}
  linters:
    commands: [ruff, black, isort, flake8, pylint, eslint, prettier, biome, oxlint, gofmt, goimports, go fmt,
               golangci-lint, cargo fmt, rustfmt, rubocop, shellcheck, shfmt, dotnet format, actionlint, markdownlint,
               stylelint, yamllint, swiftlint, ktlint, hadolint, ultracite]
    kind: lint
    operands: ignored
  queries:
    commands: [cargo tree, cargo info, cargo search, cargo pkgid, cargo metadata, go env, go doc, go list, go version,
               docker logs, docker compose logs, docker-compose logs, kubectl logs, journalctl, tmux capture-pane,
               hugo version, hugo env, hugo config, hugo list, hugo new, hugo mod, hugo gen, hugo server, hugo serve,
               hugo convert, hugo import, hugo deploy, hugo help, hugo completion]
    valued: --profile -f --file -n --namespace
    kind: query

tasks:
  make: {commands: [make, gmake], operands: goals, folder: -C --directory, valued: -f --file, no_run: -n --just-print}
  just: {folder: -d --working-directory, valued: -f --justfile, no_run: -l --list -n}
  mise: {commands: [mise run, mise r, mise], folder: -C --cd}
  task: {folder: -d --dir, no_run: -l --list --dry}
  npm:
    commands: [npm run, npm run-script, npm, pnpm run, pnpm, yarn run, yarn, bun run, bun, deno task]
    valued: -e --eval --print
    folder: --prefix -C --dir --cwd
    filters: -t
    packages: -w --workspace --filter -F
  vite-plus: {commands: [vp run, vpr, vp], folder: -C, valued: --log, packages: --filter -F, no_run: --last-details}
  bun-workspaces: {commands: [bun --filter], operands: goals}
  monorepo: {commands: [turbo run, turbo, nx run, nx run-many, nx affected, nx, lerna run], packages: --filter -p --projects, operands: goals}
  tox: {commands: [tox, nox], kind: test, filters: -e -s, no_run: -l --list}
  bazel: {commands: [bazel, bazelisk]}
  rake: {commands: [rake, composer run, composer, hatch run, hatch, invoke, poe, sbt, flutter, dart, zig build, stack, cabal]}

# A task is of the first kind, from the top, that a word of its name has.
task_words:
  other: install add remove uninstall update clean setup watch dev serve start docs doc view info why ls init i18n
  lint: lint fmt format prettier eslint
  test: test tests t spec specs e2e unit integration coverage pytest jest vitest
  build: build compile assemble typecheck typechecks types type tsc mypy clippy vet

# Commands that check nothing, even when their output shows a runner's summary.
inert: >-
  : [ . alias awk base64 basename bat cat cd chmod cmp column comm cp curl cut date df diff dirname du echo egrep
  exit export false fd file find gh git grep head hexdump id jq kill less ln ls lsof md5 md5sum mkdir mktemp mv nl
  od open pgrep pip pkill popd printenv printf ps pushd pwd read readlink realpath rg rm rmdir sed seq set sha256sum
  shasum sleep sort source stat strings tac tail tee test touch tr tree true type uname uniq unset wait wc wget
  which whoami xxd yq command brew apt apt-get tar unzip break continue col man objdump rev uuidgen

# Output which shows that the runner never started.
not_started:
  - [not found, '.*(command not found|: not found$)']
  - [No such file, '(?:\S+: ){1,3}(?:line \d+: \S+: )?No such file or directory$']
  - [no such file or directory, '(?:\(eval\)|zsh):']
  - [No module named, '\S*python[\d.]*: No module named']
  - [InvalidTestError, '.*Could not load test file']
  - [Is it installed, 'Error: Failed to run \S+ Is it installed']
  - [Failed to spawn, 'error: Failed to spawn']
  - [error, '\S+: error: (unrecognized arguments|argument )']
  - ['ERROR: ', 'ERROR: (file or directory not found|not found:|usage:)']
  - ['error: ', 'error: (unexpected argument|no such command|no test target|no library targets|package ID spec|could not find `Cargo.toml`|Script not found|unknown option)']
  - [flag provided, flag provided but not defined]
  - [go.mod, 'go: (go.mod file not found|cannot find main module)']
  - [directory not found, '.*stat \S+: directory not found']
  - [ERR_PNPM_, '\[? ?ERR_PNPM_(?:NO_|RECURSIVE_EXEC_NO_|OUTDATED_|UNSUPPORTED_ENGINE)']
  - [ERR_PNPM_, '\W*ERR_PNPM_\w+\W+Command "\S+" not found']
  - [Package.swift, 'error: Could not find Package\.swift']
  - [package.json, '.*(?:Could not read|Couldn.t find a) package\.json']
  - [issing script, '.*[Mm]issing script']
  - [No rule to make, '.*No rule to make target']
  - [no task, '.*no task \S+ found']
  - [not trusted, '.*Config files? .* not trusted']
  - [MSB100, '.*error MSB100[139]']
  - ["try '--help'", For more information]
  - [nrecognized option, Unrecognized option]
  - [Unknown option, '\w*Error: Unknown option']
  - [does not exist, File or directory .* does not exist]
  - ['go: ', 'go: (?:updates to go.mod needed|cannot write multiple|.*dial tcp)']
  - ['error: failed to ', 'error: failed to (?:get|download|fetch|load source|open)']
  - [not permitted, '(?:failed to initialize build cache|error: |go: |npm (?:error|ERR!) ).*peration not permitted']
  - [Failed to , '(?:error: |× |mise ERROR )Failed to (?:fetch|download|install|initialize cache)']
  - [' code E', 'npm (?:error|ERR!) code (?:ENOTFOUND|EAI_AGAIN|EPERM)']

formats:
  pytest:
    kind: test
    source: recorded
    failed: [[' in ', '=* ?(?:\d+ \w+, )*[1-9]\d* (?:failed|errors?)(?:, \d+ \w+(?: \w+)?)* in [\d.]+ ?s']]
    passed: [[' passed', '=* ?\d+ passed(?:, \d+ (?!failed|error)\w+(?: \w+)?)* in [\d.]+ ?s']]
    errors: [['FAILED ', 'FAILED \S+\.py'], [while loading conftest, ImportError]]
    empty: [[' in ', '=* ?(?:no tests ran|\d+ (?:deselected|skipped)(?:, \d+ (?:warnings?|deselected))*) in [\d.]+ ?s']]
    names: [['.py', '(?:FAILED|ERROR) (\S+\.py\S*)']]
  unittest:
    kind: test
    source: recorded
    failed: [['FAILED (', 'FAILED \((?:failures|errors)=']]
    passed: [["\n\nOK", 'OK(?: \(.*\))?$']]
    empty: [[Ran 0 tests, Ran 0 tests]]
    names: [[' (', '(?:FAIL|ERROR): (\w+) \(']]
  mypy:
    kind: build
    source: recorded
    failed: [['Found ', 'Found \d+ errors? in \d+ files? \(']]
    passed: [['Success: no', 'Success: no issues found']]
    refused: [[ead file, '\S+ (?:error: Cannot|can.t) read file']]
  pyright:
    kind: build
    source: recorded
    failed: [[information, '[1-9]\d* errors?, \d+ warnings?, \d+ informations?']]
    passed: [[information, '0 errors, \d+ warnings?, \d+ informations?']]
  jest:
    kind: test
    source: recorded
    failed: [[' total', '(?:Test Suites|Tests): +[1-9]\d* failed']]
    passed: [[' total', 'Tests: +(?:\d+ (?:skipped|todo), )*\d+ passed']]
    empty: [[No tests found, '(?:Error: )?No tests found'], [' total', 'Tests: +(\d+) skipped, \1 total']]
    names: [['FAIL ', 'FAIL +(\S+\.[jt]sx?)'], ['● ', '● (?:.* › )?(.+)']]
  vitest:
    kind: test
    source: recorded
    failed: [[' failed', '(?:Test Files|Tests)  +[1-9]\d* failed'], ['Errors  ', 'Errors  +[1-9]\d* error']]
    passed: [['Tests  ', 'Tests  +\d+ passed']]
    empty: [[No test files, No test files found], ['Tests  ', 'Tests  +\d+ skipped \(']]
    names: [['FAIL ', 'FAIL +(\S+\.[jt]sx?)'], ['FAIL ', 'FAIL .* > (.+)']]
  mocha:
    kind: test
    source: recorded
    failed: [[' failing', '[1-9]\d* failing$']]
    passed: [[' passing', '[1-9]\d* passing \(']]
    empty: [[0 passing, '0 passing \('], [No test files, 'Error: No test files found']]
  playwright:
    kind: test
    source: recorded
    failed: [[" failed\n", '[1-9]\d* failed$']]
    passed: [[' passed (', '\d+ passed \([\d.]+m?[sm]\)$']]
    empty: [[No tests found, 'Error: No tests found']]
  node:
    kind: test
    source: recorded
    failed: [[' fail ', '[#ℹ] fail [1-9]']]
    passed: [[' pass ', '[#ℹ] pass [1-9]']]
    empty: [[' tests 0', '[#ℹ] tests 0']]
    names: [['not ok ', 'not ok \d+ - (.+)']]
  bun:
    kind: test
    source: recorded
    failed: [[" fail\n", '[1-9]\d* fail$']]
    passed: [[" pass\n", '[1-9]\d* pass$']]
    errors: [[' error', '[1-9]\d* errors?$']]  # a file that throws outside a test, also under "0 fail"
    empty: [[No tests found, No tests found!], [matched 0 tests, 'error: regex .* matched 0 tests']]
    names: [[(fail), '\(fail\) (?:.* > )?(.+?)(?: \[[\d.]+m?s\])?$']]
  deno:
    kind: test
    source: recorded
    failed: [['FAILED | ', 'FAILED \| \d+ passed']]
    passed: [['ok | ', 'ok \| [1-9]\d* passed']]
    empty: [['ok | ', 'ok \| 0 passed'], [No test modules, 'error: No test modules found']]
    refused: [['failed, not found', 'error: Import .* failed, not found']]
    names: [[' ... FAILED (', '(.+) \.\.\. FAILED \(']]
  deno-check:
    kind: build
    source: recorded
    failed: [[Type checking failed, 'error: Type checking failed']]
  tsc:
    kind: build
    source: recorded
    failed: [[error TS, '(?:\S+(?:\(\d+,\d+\):|:\d+:\d+ -) )?error TS\d+']]
    refused: [[error TS, 'error TS(?:502[35]|505[78]|6053|18003):'], [error TS, '.*error TS(?:2802|18028|17004|6142|1343):']]  # run without its tsconfig
  vite:
    kind: build
    source: recorded
    failed: [[error during build, error during build], [Failed to compile, Failed to compile], [Build failed with, 'error: Build failed with']]
    passed: [[built in, '✓ built in'], [Build complete in, '✔ Build complete in'], ['[build] Complete', '[\d:]+ \[build\] Complete!'], [ompiled successfully, '.{0,20}[Cc]ompiled successfully'], [prerendered as, '. +\(Static\) +prerendered as']]
  vp-check:  # it always lints, and names types only when it checks them too
    kind: build
    source: recorded
    failed: [['typescript(TS', '[x×] typescript\(TS\d+\)']]
    passed: [['pass: Found no', 'pass: Found no .*type errors'], [warnings found, 'warn: Lint or type warnings found']]
  go-test:
    kind: test
    source: recorded
    failed: [[FAIL, 'FAIL(?:$|\t| +\S+ +(?:[\d.]+s|\[))'], [FAIL, '--- FAIL: '], ['DONE ', 'DONE \d+ tests.* \d+ (?:failure|error)']]
    passed: [['ok  ', 'ok\s+\S+\s+(?:[\d.]+s|\(cached\))(?!.*no tests to run)'], ['DONE ', 'DONE [1-9]\d* tests(?:, \d+ skipped)? in'], ['--- PASS', '--- PASS: ']]
    empty: [['[no test', '.*\[no test(?:s to run| files)\]'], [no packages to test, no packages to test]]
    refused: [[directory not found, 'stat \S+: directory not found'], ['[setup failed]', 'FAIL\s+\./\S* \[setup failed\]'], [dial tcp, '\S+\.go:\d+:\d+: \S+@v.*dial tcp']]
    names: [[FAIL, '--- FAIL: (\w+)']]
  go-build:
    kind: build
    source: recorded
    errors: [['.go:', '(?:vet: )?\S+\.go:\d+:\d+: (?!.* \([a-z]\w+\)$)']]  # golangci-lint ends with (linter)
  cargo-test:
    kind: test
    source: recorded
    failed: [['test result', 'test result: FAILED'], ['error: test failed', 'error: test failed, to rerun']]
    passed: [['test result', 'test result: ok\. [1-9]']]
    empty: [['test result', 'test result: ok\. 0 passed']]
    refused: [[never executed, 'could not execute process .*\(never executed\)']]
    names: [[FAILED, 'test (\S+) \.\.\. FAILED'], [' stdout ----', '---- (\S+) stdout']]
  nextest:
    kind: test
    source: recorded
    failed: [['Summary [', 'Summary \[.* run: .*\d+ (?:failed|timed out)'], [test run failed, 'error: test run failed']]
    passed: [['Summary [', 'Summary \[.* run: [1-9]\d* passed(?!.*(?:failed|timed out))']]
    empty: [['Summary [', 'Summary \[.*\] 0 tests run']]
    names: [['FAIL [', 'FAIL \[.* (\S+)$'], ['TIMEOUT [', 'TIMEOUT \[.* (\S+)$']]
  rustc:
    kind: build
    source: recorded
    failed: [[could not compile, 'error: could not compile']]
    passed: [['Finished ', 'Finished \S+ (?:profile )?\[']]
    errors: [['error[E', 'error\[E\d+\]']]
  surefire:
    kind: test
    source: recorded
    failed: [['Tests run:', '(?:\[\w+\] )?Tests run: \d+, Failures: (?:[1-9]|0, Errors: [1-9])']]
    passed: [['Tests run:', '(?:\[\w+\] )?Tests run: [1-9]\d*, Failures: 0, Errors: 0, Skipped: \d+$']]
    empty: [[No tests, '\[\w+\] No tests to run']]
  maven:
    kind: build
    source: recorded
    failed: [[BUILD FAILURE, '\[INFO\] BUILD FAILURE']]
    passed: [[BUILD SUCCESS, '\[INFO\] BUILD SUCCESS']]
    refused: [['[ERROR] ', '\[ERROR\] .*(?:No tests (?:were executed|matching)|Could not transfer|in offline mode|Unknown lifecycle phase|there is no POM)']]
  gradle-test:  # it counts tests only when one fails; `:test NO-SOURCE` says nothing of the other modules
    kind: test
    source: recorded
    too_plain: true
    failed: [[' completed, ', '\d+ tests? completed, [1-9]\d* failed']]
    names: [[' FAILED', '\w+ > (?:.* > )?(.+?)(?:\(\))? FAILED$']]
  gradle:
    kind: build
    source: recorded
    failed: [[BUILD FAILED, BUILD FAILED in]]
    passed: [[BUILD SUCCESSFUL, BUILD SUCCESSFUL in]]
    refused: [[No tests found for, '> No tests found for given'], [' not found in ', 'Task \S+ not found in '], [Could not GET, '> Could not GET'], [command-line option, '(?:> )?Unknown command-line option']]
  dotnet-test:
    kind: test
    source: docs
    failed: [['Failed!', 'Failed! +- Failed:'], [Test Run Failed, Test Run Failed], ['Test summary', 'Test summary: total: \d+, failed: [1-9]'], [Falha na Exec, Falha na Execução de Teste], ['! ', '\w+(?: \w+)?! +[-–] \w+(?: \w+)?: +[1-9]\d*, \w+: +\d+, \w+: +\d+, Total']]
    passed: [['Passed!', 'Passed! +- Failed: +0'], [Test Run Successful, Test Run Successful], [Teste Bem-, Execução de Teste Bem-sucedida], ['Test summary', 'Test summary: total: [1-9]\d*, failed: 0'], ['! ', '\w+! +[-–] \w+(?: \w+)?: +0, \w+: +[1-9]\d*, \w+: +\d+, Total']]
    empty: [[No test matches, No test matches]]
    names: [['Failed ', 'Failed (\S+) \[']]
  msbuild:
    kind: build
    source: recorded
    failed: [[Build FAILED, Build FAILED], [' Erro', '[1-9]\d* Error?\(s\)'], [" Fehler\n", '[1-9]\d* Fehler$'], [' エラー', '[1-9]\d* エラー$']]
    passed: [[Build succeeded, Build succeeded], [' Erro', '0 Error?\(s\)'], [" Fehler\n", '0 Fehler$'], [' エラー', '0 エラー$']]
    refused: [[error NU1301, '.*error NU1301'], [error MSB100, '.*error MSB100[139]']]
    errors: [[': error ', '.*: error [A-Z]+\d+:']]
  rspec:
    kind: test
    source: recorded
    failed: [[' example', '\d+ examples?, (?:[1-9]\d* failures?|0 failures, .*error)']]
    passed: [[' example', '[1-9]\d* examples?, 0 failures']]
    empty: [['0 examples', '0 examples, 0 failures$']]
  minitest:
    kind: test
    source: recorded
    failed: [[' assertions, ', '\d+ runs, \d+ assertions, (?:[1-9]|0 failures, [1-9])']]
    passed: [[' assertions, ', '[1-9]\d* runs, \d+ assertions, 0 failures, 0 errors']]
    empty: [['0 runs, ', '0 runs, 0 assertions']]
  phpunit:
    kind: test
    source: recorded
    failed: [['S!', '(?:FAILURES|ERRORS)!']]
    passed: [['OK (', 'OK \(\d+ tests?'], ['OK, but', 'OK, but']]
    empty: [[No tests executed, No tests executed]]
  xctest:
    kind: test
    source: docs
    failed: [['Executed ', 'Executed \d+ tests?, with (?:\d+ tests? skipped and )?[1-9]\d* failures?'], [Test run with, '. Test run with .* failed'], ['** TEST', '\*\* TEST FAILED']]
    passed: [['Executed ', 'Executed [1-9]\d* tests?, with (?:\d+ tests? skipped and )?0 failures'], [Test run with, '. Test run with [1-9].* passed'], ['** TEST', '\*\* TEST SUCCEEDED']]
  swift:
    kind: build
    source: docs
    failed: [['** BUILD', '\*\* BUILD FAILED']]
    passed: [['** BUILD', '\*\* BUILD SUCCEEDED'], [Build complete!, Build complete!], [Build Succeeded, '(?:▸ )?Build Succeeded$']]
  exunit:  # from Elixir 1.20 on, the summary starts with `Result:`
    kind: test
    source: recorded
    failed: [[' failure', '(?:\d+ \w+, )*\d+ tests?, (?:[1-9]\d* failures?|0 failures, .*invalid)'], ['Result: ', 'Result: (?:\d+/\d+ passed(?:$| \(|, )|\d+ (?:passed|tests).*, \d+ invalid)']]
    passed: [[' failure', '(?:\d+ \w+, )*([1-9]\d*) tests?, 0 failures(?!, \1 excluded)'], ['Result: ', 'Result: [1-9]\d* passed(?:$| \(|, \d+ (?:skipped|excluded))']]
    empty: [[have been excluded, All tests have been excluded], [no tests to run, There are no tests to run]]
    refused: [[did not match any, 'Paths given to "mix test" did not match']]
    names: [[') test ', '\d+\) test (.+) \([\w.]+\)$']]
  mix:
    kind: build
    source: recorded
    too_plain: true
    failed: [[Compilation error, '== Compilation error in file']]
    passed: [[Generated, 'Generated \w+ app$']]
  ctest:
    kind: test
    source: recorded
    failed: [['% tests passed', '\d+% tests passed, [1-9]']]
    passed: [['% tests passed', '100% tests passed']]
    empty: [[No tests were found, No tests were found]]
  cc:
    kind: build
    source: recorded
    errors: [['error: ', '\S+:\d+:(?:\d+:)? (?:fatal )?error: ']]
  testthat:
    kind: test
    source: recorded
    failed: [['[ FAIL ', '\[ FAIL [1-9]\d* \| WARN']]
    passed: [['[ FAIL ', '\[ FAIL 0 \| WARN \d+ \| SKIP \d+ \| PASS [1-9]']]
  rtk-test:  # rtk rewrites a runner's output, and its hook does so without showing in the command
    kind: test
    source: docs
    failed: [[' passed, ', '(?:cargo (?:nex)?test|Go test|Pytest): \d+ passed, [1-9]\d* failed'], [') FAIL (', 'PASS \(\d+\) FAIL \([1-9]']]
    passed: [[' passed', '(?:✓ )?(?:cargo (?:nex)?test|Go test|Pytest): [1-9]\d* passed(?!, [1-9]\d* failed)'], [') FAIL (', 'PASS \([1-9]\d*\) FAIL \(0\)']]
    empty: [[': No tests ', '(?:Go test|Pytest): No tests ']]
  rtk-build:
    kind: build
    source: docs
    failed: [[' errors', '(?:cargo (?:build|check)|Go build|TypeScript): [1-9]\d* errors'], [' issues', '(?:Mypy|Go vet): [1-9]\d* issues']]
    passed: [[' found', '(?:✓ )?(?:TypeScript|[Mm]ypy|Go vet|cargo clippy): No (?:errors|issues) found'], [Go build, '(?:✓ )?Go build: Success'], [' compiled)', '(?:✓ )?cargo (?:build|check) \(\d+ crates compiled']]
  turbo:
    kind: task
    source: recorded
    too_plain: true
    failed: [['Failed: ', 'Failed: +\S+#']]
    passed: [[' successful, ', 'Tasks: +([1-9]\d*) successful, \1 total']]
  tox:
    kind: task
    source: recorded
    too_plain: true
    failed: [['evaluation failed :(', evaluation failed]]
    passed: [['congratulations :)', congratulations]]
  package-script:  # pnpm and Bun end with the exit status that a pipe hides
    kind: task
    source: recorded
    too_plain: true
    failed: [[ELIFECYCLE, '\W*ELIFECYCLE\W+(?:Test failed|Command failed with exit code [12]\.)'], ['error: script', 'error: script "\S+" exited with code [12]$']]
  harness:  # the tally that a project's own test script commonly ends with
    kind: test
    source: docs
    passed: [[' passed, 0 failed', '.{0,40}?\b[1-9]\d* passed, 0 failed\b']]
  terraform:
    kind: build
    source: recorded
    passed: [[The configuration is valid, 'Success! The configuration is valid']]
    refused: [['Error: ', '(?:│ )?Error: (?:Missing required provider|Module not installed)']]
    errors: [['.tf line ', '(?:│ +)?on \S+\.tf line \d+']]
  hugo:
    kind: build
    source: recorded
    too_plain: true
    failed: [['Error: ', 'Error: ']]
    passed: [[Total in, 'Total in \d+ ms']]  # also after an error
  jekyll:
    kind: build
    source: recorded
    too_plain: true
    failed: [[Liquid Exception, Liquid Exception], [Please append, 'Jekyll \S+ +Please append `--trace`']]
    passed: [[done in, 'done in [\d.]+ seconds']]
  bats:
    kind: test
    source: recorded
    too_plain: true
    failed: [['not ok ', 'not ok \d+ ']]
    empty: [["\n1..0", '1\.\.0']]
    names: [['not ok ', 'not ok \d+ (.+)']]
  gh-checks:
    kind: ci
    source: docs
    too_plain: true
    failed: [["\tfail\t", '(?i:(?![^\t]*(?:lint|format|docs))[^\t]*(?:(?<!la)(?<!at)test|build|unit|e2e|\bci\b))[^\t]*\tfail\t']]
    passed: [["\tpass\t", '(?i:(?![^\t]*(?:lint|format|docs))[^\t]*(?:(?<!la)(?<!at)test|build|unit|e2e|\bci\b))[^\t]*\tpass\t'], [All checks were, All checks were successful]]
    pending: [["\tpending\t", '[^\t]+\tpending\t']]
    empty: [[no checks reported, no checks reported]]
  gh-run:
    kind: ci
    source: docs
    too_plain: true
    failed: [[completed with, '(?i:(?![^\t]*(?:lint|format|docs))[^\t]*(?:(?<!la)(?<!at)test|build|unit|e2e|\bci\b)).*completed with .failure']]
    passed: [[completed with, '(?i:(?![^\t]*(?:lint|format|docs))[^\t]*(?:(?<!la)(?<!at)test|build|unit|e2e|\bci\b)).*completed with .success']]
