"""Which commands have failed, going by their output alone."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.adapters._base.failure import reads_as_error
from recall.core._lean.error_lines import error_lines, without_colours

ERRORS = [
    "./cart.go:50:21: undefined: total",
    "vet: cart.go:5:2: undefined: total",
    "[lint:go] cart.go:9:6: func total is unused (unused)",
    "3 issues:",
    "go: cannot find main module",
    "cart.c:3:9: error: expected ';' before '}' token",
    "cart.c:1:10: fatal error: shop.h: No such file or directory",
    "cart.c:(.text+0xa): undefined reference to `total'",
    "make[1]: *** [Makefile:4: all] Error 2",
    "error[E0382]: borrow of moved value",
    "src/cart.ts(3,8): error TS2304: Cannot find name 'total'.",
    "src/cart.ts:3:8 - error TS2304: Cannot find name 'total'.",
    "  12:5  error  'total' is not defined  no-undef",
    "✖ 3 problems (2 errors, 1 warning)",
    "cart.py:1:8: F401 `os` imported but unused",
    "F401 [*] `os` imported but unused\n --> cart.py:1:8",
    'cart.py:2: error: Name "total" is not defined  [name-defined]',
    "Found 1 error in 1 file (checked 3 source files)",
    "Cart.java:3: error: cannot find symbol",
    "[ERROR] /shop/Cart.java:[3,9] cannot find symbol",
    "e: file:///shop/Cart.kt:3:9 Unresolved reference: total",
    "Cart.swift:3:9: error: cannot find 'total' in scope",
    "Cart.cs(3,9): error CS0103: The name 'total' does not exist [/shop/Shop.csproj]",
    "BUILD FAILED in 2s",
    "    --- FAIL: TestCart (0.00s)",
    "FAIL\texample.com/shop\t0.004s",
    "panic: runtime error: index out of range",
    "FAILED tests/test_cart.py::test_total - assert 1 == 2",
    "E   assert 1 == 2",
    "=== 1 failed, 3 passed in 0.1s ===",
    "Tests:       1 failed, 4 passed, 5 total",
    "  2 failing",
    "# fail 1",
    "test cart::total ... FAILED",
    "Tests run: 5, Failures: 1, Errors: 0",
    "5 examples, 1 failure",
    "Traceback (most recent call last):",
    "KeyError: 'id'",
    "Caused by: java.io.IOException",
    "npm error code ERESOLVE",
    "  code: 'EADDRINUSE',",
    " ! [rejected]        main -> main (non-fast-forward)",
    "CONFLICT (content): Merge conflict in cart.go",
    "sh: 1: wombat: not found",
    "exit status 2",
]
HARMLESS = [
    "4 passed, 0 failed, no errors",
    "test result: ok. 3 passed; 0 failed; 0 ignored",
    "Tests run: 5, Failures: 0, Errors: 0",
    "    0 Error(s)",
    "0 issues.",
    "# fail 0",
    "exit code 0",
    "✖ 1 problem (0 errors, 1 warning)",
    "cart.c:3:9: warning: unused variable 'error'",
    "warning: unused variable: `total`\n --> src/cart.rs:3:9",
    "=== RUN   TestError/permission denied\n--- PASS: TestError (0.00s)",
    "    cart_test.go:12: retrying",
    "  ✓ reports error: connection refused (3 ms)",
    "tests/test_cart.py::test_error[permission denied] PASSED [ 50%]",
    "test cart::failed ... ok",
    "Error: logged on purpose\nPASS\nok  \texample.com/shop\t0.1s",
    "ValueError: logged on purpose\n=== 3 passed in 0.1s ===",
    "ERROR: two versions conflict\nSuccessfully installed wombat-1.0",
    "[main 0bc41d9] Build failed: mend it\n 1 file changed",
    "This release fixes 3 errors in the cart",
    "error_handler.py",
    "cart.go:50:\treturn err",
    '\tt.Fatalf("sync failed: %v", err)',
    "+error: a line that a diff adds",
]
PRINTERS = [
    "cat build.log",
    "cd shop && sed -n '1,80p' a.go | head -20",
    "tail -n 50 a; echo ---; nl -ba b",
    "grep -rn 'FAIL|x' . 2>/dev/null || true",
    "rg --vimgrep error",
    "find . -name '*.log' | xargs cat",
    "for f in *.log; do head $f; done",
    "bash -lc 'cat a'",
    "gh pr diff 7",
    "recall fix 'undefined: total'",
]


@pytest.mark.parametrize("output", ERRORS)
def test_an_error_is_a_failure_whatever_it_is_piped_through(output):
    assert reads_as_error("./check 2>&1 | grep -v noise | tail -20", f"starting\n{output}\ndone")


@pytest.mark.parametrize("output", HARMLESS)
def test_speaking_of_errors_is_no_failure(output):
    assert not reads_as_error("./check | tail", output)


def test_tests_that_pass_do_not_excuse_a_compilers_error():
    assert reads_as_error("go vet; go test", "cart.go:5:2: unreachable code\nok  \texample.com/shop\t0.1s")


@pytest.mark.parametrize("command", PRINTERS)
def test_what_is_only_printed_is_no_failure(command):
    assert not reads_as_error(command, "\n".join([*ERRORS, "bash: wombat: command not found"]))


@pytest.mark.parametrize(
    ("command", "output", "has_failed"),
    [
        ("cat a | head", "cat: a: No such file or directory", True),
        ("cd a; ls", "bash: line 1: cd: a: No such file or directory", True),
        ("rg x | head", "zsh:1: command not found: rg", True),
        ("git -C shop show nope | head", "fatal: bad revision 'nope'", True),
        ("git fetch && git log -p", "    Error: a message\n-error: old\ncart.go:5:2: a fixture", False),
        ("cat a.yml", "cat: tabby\nerror: none", False),
        ("go test ./... > log 2>&1; grep FAIL log", "FAIL", True),
        ("./test | tail", "1 failed", True),
    ],
)
def test_a_printer_fails_only_in_its_own_name(command, output, has_failed):
    assert reads_as_error(command, output) == has_failed


@given(st.text(), st.sampled_from(ERRORS), st.sampled_from(["\x1b[0m", "\x1b[1;31m", "\x1b[K"]), st.data())
def test_an_error_is_found_after_any_text_and_with_a_colour_code_anywhere(before, error, code, data):
    at = data.draw(st.integers(0, len(error)))
    coloured = error[:at] + code + error[at:]
    assert without_colours(coloured) == error
    assert error_lines(f"{before}\n{coloured}")[-1] == error.splitlines()[0]


@given(st.lists(st.sampled_from([*" ".join(ERRORS + HARMLESS).split(), "\n", "\n", "[] ", "-->"])))
def test_error_lines_are_lines_of_the_output(words):
    output = " ".join(words)
    assert set(error_lines(output)) <= {line[:400] for line in output.splitlines()}
