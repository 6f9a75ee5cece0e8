"""What each agent sends its hook once a command has run."""


def after_command(agent, command, output, code=0):
    if agent in ("opencode", "pi"):
        call = {"event": "after_tool", "tool": "bash", "args": {"command": command}}
        return call | {"failed": bool(code), "text": output}
    call = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
    if agent == "codex":
        return call | {"tool_response": output}
    if agent == "gemini":
        status = f"\nExit Code: {code}" if code else ""
        content = (
            f"<untrusted_context>\nOutput: {output}{status}\nProcess Group PGID: 7\n</untrusted_context>"
        )
        names = {"hook_event_name": "AfterTool", "tool_name": "run_shell_command"}
        return call | names | {"tool_response": {"llmContent": content}}
    if code:
        return call | {"hook_event_name": "PostToolUseFailure", "error": f"Exit code {code}\n{output}"}
    return call | {"tool_response": {"stdout": output, "stderr": ""}}
