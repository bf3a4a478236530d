#!/usr/bin/env bash
# Cargo and rustdoc start this in place of each test executable.

if [[ -z $ETIOLOGY_BUNDLE ]]; then
    executable=$1
    shift
    if [[ $executable != */rust_out ]]; then
        # Note how cargo would have run it. Its tests are run later, one to a process.
        { printf '%s\0' "$PWD" "$executable" $# "$@"; env -0; printf '\0'; } >>"$ETIOLOGY_SCRATCH/executables"
        exit
    fi
    if compgen -G "${executable%/*}/doctest_runner*" >/dev/null; then
        # Merged doctests: the bundle starts this script again for each of them.
        ETIOLOGY_BUNDLE=$executable RUSTDOC_DOCTEST_BIN_PATH=$0 exec "$executable" "$@"
    fi
else
    executable=$ETIOLOGY_BUNDLE
fi

# One doctest. Rustdoc deletes its executable, which holds the coverage mapping, so keep a link.
folder=$(mktemp -d "$ETIOLOGY_SCRATCH/doctest-XXXXXXXX") || exit
id=${folder##*/}
ln "$executable" "$folder/executable" 2>/dev/null || cp "$executable" "$folder/executable"
LLVM_PROFILE_FILE=$folder/$ETIOLOGY_PROFILE \
    "$executable" "$@" >"$folder/stdout" 2>"$folder/stderr" &
echo "$id $!" >>"$ETIOLOGY_SCRATCH/doctests"
wait $! 2>/dev/null
status=$?
if ((status != 0)); then
    # Rustdoc shows a failing doctest's output under its name, which ties that name to this folder.
    echo "etiology: $id" >&2
    cat "$folder/stderr" >&2
    cat "$folder/stdout"
fi
echo "$id ended" >>"$ETIOLOGY_SCRATCH/doctests"
exit $status
