// The TUI half: it shows a guard's question while the server half holds the tool call.
// They are threads of one process, so a BroadcastChannel joins them and leaves nothing on disk.
export default {
  id: "recall",
  tui: async (api) => {
    // A wrap and an install may each bring one, and a question must be put once.
    if ((globalThis[Symbol.for("recall.dialog")] ??= RECALL.folder) !== RECALL.folder) return
    const channel = new BroadcastChannel(RECALL.channel)
    const confirm = (message) =>
      new Promise((resolve) => {
        const onConfirm = () => resolve(true)
        const onCancel = () => resolve(false)
        api.ui.dialog.replace(() => api.ui.DialogConfirm({ title: "recall guard", message, onConfirm, onCancel }), onCancel)
      }).catch(() => false)

    let queue = Promise.resolve()
    channel.onmessage = ({ data }) => {
      if (data.hello) channel.postMessage({ present: true })
      if (!data.question) return
      channel.postMessage({ id: data.id })
      queue = queue.then(async () => {
        channel.postMessage({ id: data.id, allowed: await confirm(data.question) })
        // The answered dialog closes itself next, and would take the following one with it.
        await new Promise((resolve) => setTimeout(resolve, 100))
      })
    }
    channel.unref?.()
    channel.postMessage({ present: true })
  },
}
