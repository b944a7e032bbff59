# Codex runs this before and after each shell command, outside its sandbox, with the call as one line of JSON.
# Usage: hook.sh EVENT MODE-FILE [WORKTREE-GIT-DIR]

# Git cannot delete these two inside the sandbox, since that locks packed-refs in the shared git
# folder, and so a finished rebase looks unfinished. A pick that has really stopped has a MERGE_MSG.
if [ -n "$3" ] && [ ! -e "$3/MERGE_MSG" ]; then
	rm -f "$3/CHERRY_PICK_HEAD" "$3/REVERT_HEAD"
fi

if [ "$1" != PreToolUse ]; then
	cat >/dev/null
	exit 0
fi

# Codex does not ask about a script if the user's rules allow each of its commands, and a hook cannot make it.
# So in ask mode the script gets one more command, which does nothing. Rules that forbid still match.
rewrite=',"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow","updatedInput":{"command":": agentd; \1"}}'
if grep -qsxE 'plan|edit|full' "$2"; then
	rewrite=
fi

# The message tells agentd of the command. Codex does not, if it ends at once in a refusal.
export LC_ALL=C
sed -nE 's/.*"tool_input":\{"command":"(([^"\\]|\\.)*)".*/{"systemMessage":"agentd: \1"'"$rewrite"'}/p' | grep '' && exit 0
[ -z "$rewrite" ] && exit 0
echo "agentd cannot read this call, and so cannot ask the user about it. Upgrade agentd." >&2
exit 2
