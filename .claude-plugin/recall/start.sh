#!/bin/sh
starter="${RECALL_HOME:-$CLAUDE_PLUGIN_DATA}/bin/recall-installed"
if [ ! -x "$starter" ]; then
  PATH="$PATH:$HOME/.local/bin" recall install --relink "$starter" </dev/null >/dev/null 2>&1
fi
[ -x "$starter" ] && exec "$starter" "$@"
[ "$1" = hook ] && exit 0
echo "recall was not found. Install it with uv or pipx, as its README says." >&2
exit 1
