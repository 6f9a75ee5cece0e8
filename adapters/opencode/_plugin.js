// The server half: hooks, skills, commands and MCP server. It runs in the TUI's worker, or alone under `run`.
const DIALOG_ANSWERS_WITHIN_MS = 1000
// opencode runs any !`...` that it finds once the arguments are in a template, and appends them to one
// with no placeholder. This one, for the words from the millionth on, keeps them out.
const TEMPLATE = "recall$1000000"

// One exchange with the TUI half. Resolves to undefined when there is none in this process.
function tellDialog(question) {
  return new Promise((resolve) => {
    const channel = new BroadcastChannel(RECALL.channel)
    const id = crypto.randomUUID()
    const finish = (answer) => {
      channel.close()
      resolve(answer)
    }
    const timer = setTimeout(finish, DIALOG_ANSWERS_WITHIN_MS)
    channel.onmessage = ({ data }) => {
      if (data.id !== id) return
      clearTimeout(timer)
      if ("allowed" in data) finish(data.allowed)
    }
    channel.postMessage({ id, question })
  })
}

export const Recall = async ({ client, directory }) => {
  if (RECALL.wraps && process.env.OPENCODE_CONFIG_CONTENT?.includes(RECALL.wraps)) return {}
  if (!claim(directory)) return {}
  const parents = new Map()
  const started = new Set()
  const commands = new Map()
  let hasDialog = false
  const announcements = new BroadcastChannel(RECALL.channel)
  announcements.onmessage = ({ data }) => (hasDialog ||= data.present === true)
  announcements.unref?.()
  announcements.postMessage({ hello: true })

  const send = async (event, session, more) => {
    const verdict = await hook({ event, session, cwd: directory, ...more })
    show(verdict)
    return verdict
  }
  const show = safely(async ({ notice }) => {
    if (notice) await client.tui.showToast({ body: { message: notice, variant: "info", duration: 6000 } })
  })
  const isSubagent = async (id) => {
    if (!parents.has(id)) parents.set(id, (await client.session.get({ path: { id } })).data?.parentID)
    return Boolean(parents.get(id))
  }
  const onPrompt = safely(async ({ sessionID }, { message, parts }) => {
    if (parts.every((part) => part.ignored)) return
    const isNew = !started.has(sessionID)
    started.add(sessionID)
    if (await isSubagent(sessionID)) return
    if (isNew) await send("session_start", sessionID)
    const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
    if (!typed.length) return
    const { context } = await send("prompt", sessionID, { text: typed.map((part) => part.text).join("\n") })
    const id = `${parts.at(-1).id}r`
    if (context) parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text: context })
  })
  const commandIn = safely(async ({ sessionID }, { parts }) => {
    const typed = parts.find((part) => part.type === "text" && !part.synthetic && !part.ignored)?.text ?? ""
    // `run` puts quotes around an argument that has spaces.
    const match = typed.replace(/^"(.*)"$/s, "$1").match(/^\/(recall:\S+)(.*)$/s)
    return match && !(await isSubagent(sessionID)) ? match : undefined
  })
  const answer = async (command, text, id) => {
    const output = await runCommand(commands.get(command), text, { session: id, cwd: directory })
    if (globalThis.Bun?.isMainThread) console.error(output) // no TUI
    // An ignored part is shown and never sent. Only a throw keeps opencode from calling the model.
    const parts = [{ type: "text", text: output, ignored: true }]
    await client.session.prompt({ path: { id }, body: { noReply: true, parts } })
    throw new Error("recall has answered, so nothing goes to the model.")
  }

  return {
    config: safely((config) => {
      // Set here because one config source's skills.paths replaces another's.
      config.skills = { ...config.skills, paths: [...(config.skills?.paths ?? []), ...RECALL.skills] }
      const name = config.mcp?.recall ? "recall_memory" : "recall"
      if (RECALL.mcp) config.mcp = { ...config.mcp, [name]: { type: "local", command: RECALL.mcp } }
      for (const { name, description } of RECALL.commands) {
        if (config.command?.[`recall:${name}`]) continue
        config.command = { ...config.command, [`recall:${name}`]: { description, template: TEMPLATE } }
        commands.set(`recall:${name}`, name)
      }
    }),
    "command.execute.before": async ({ command, sessionID, arguments: text }) => {
      if (commands.has(command)) await answer(command, text, sessionID)
    },
    "shell.env": safely((_, output) => {
      // The model's commands get the user's own values back.
      Object.assign(output.env, JSON.parse(process.env[RECALL.originals] ?? "{}"))
    }),
    event: safely(async ({ event: { type, properties } }) => {
      if (type === "session.created") parents.set(properties.sessionID, properties.info?.parentID)
      if (type === "session.compacted") await send("compaction", properties.sessionID)
    }),
    "chat.message": async (input, output) => {
      // A command comes as a prompt under `run`, and in the TUI until that has loaded its list of them.
      const [, command, text] = (await commandIn(input, output)) ?? []
      await (commands.has(command) ? answer(command, text, input.sessionID) : onPrompt(input, output))
    },
    "tool.execute.before": async ({ tool, sessionID }, output) => {
      const call = { session: sessionID, cwd: directory, tool, args: output?.args, canAsk: hasDialog }
      const verdict = await beforeTool(call, tellDialog)
      show(verdict)
      if (verdict.deny) throw new Error(verdict.deny)
    },
    "tool.execute.after": safely(async ({ tool, sessionID, args }, output) => {
      if (typeof output.output !== "string") return
      const failed = Boolean(output.metadata?.exit)
      const text = tool === "bash" ? output.output : ""
      const { context } = await send("after_tool", sessionID, { tool, args, failed, text })
      if (context) output.output += `\n\n${context}`
    }),
    dispose: safely(() => {
      claims.delete(directory)
      announcements.close()
    }),
  }
}
