// Every view works without this file. It adds live scoring, the theme switch, local times and keys.
"use strict"

const root = document.documentElement
const one = (selector) => document.querySelector(selector)
const all = (selector) => [...document.querySelectorAll(selector)]

// Before the first paint, so that the other theme does not flash.
root.dataset.theme = localStorage.getItem("theme") ?? ""

function switchTheme() {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches
  root.dataset.theme = isDark ? "light" : "dark"
  localStorage.setItem("theme", root.dataset.theme)
}

// One request at a time, and always one more after the last change.
function scoreLive(form, target) {
  let isBusy = false
  let isStale = false
  async function score() {
    isStale = true
    if (isBusy) return
    isBusy = true
    while (isStale) {
      isStale = false
      try {
        const response = await fetch("scores", { method: "POST", body: new URLSearchParams(new FormData(form)) })
        // The server has escaped all text.
        const answer = new DOMParser().parseFromString(await response.text(), "text/html")
        target.replaceChildren(...(answer.querySelector("main") ?? answer.body).childNodes)
      } catch {
        target.textContent = "recall ui has stopped. Start it again, and open the address that it prints."
      }
    }
    isBusy = false
  }
  form.addEventListener("input", score)
  target.addEventListener("click", (event) => {
    if (!event.target.matches("[data-example]")) return
    form.elements.text.value = event.target.textContent
    form.elements.text.focus()
    score()
  })
}

function step(by) {
  const items = all("[data-item]")
  const at = items.indexOf(document.activeElement)
  const from = at >= 0 ? at : items.findIndex((item) => item.hasAttribute("aria-current"))
  items[Math.max(0, Math.min(items.length - 1, from + by))]?.focus()
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return
  if (event.target.matches("textarea, select, input[type=search]")) {
    if (event.key === "Escape") event.target.blur()
    return
  }
  const withKey = (name) => all(`[${name}]`).find((element) => element.getAttribute(name) === event.key)
  if (event.key === "j" || event.key === "k") step(event.key === "j" ? 1 : -1)
  else if (event.key === "/") one("[data-field]") ? one("[data-field]").focus() : location.assign("search#type")
  // A verdict takes Enter as well, so that a stray key settles nothing.
  else if (withKey("data-focus-key")) withKey("data-focus-key").focus()
  else if (withKey("data-key")) withKey("data-key").click()
  else return
  event.preventDefault()
}

addEventListener("DOMContentLoaded", () => {
  addEventListener("keydown", onKey)
  one("#theme").addEventListener("click", switchTheme)
  one("#show-keys").addEventListener("click", () => one("#keys").showModal())
  if (one("#playground")) scoreLive(one("#playground"), one("#scores"))
  if (location.hash === "#type") one("[data-field]")?.focus()
  for (const control of all(".filters select, .filters [type=checkbox]")) {
    control.addEventListener("change", () => control.form.requestSubmit())
  }
  for (const time of all("time[datetime*=T]")) {
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })
  }
  for (const day of all("time:not([datetime*=T])")) {
    const date = new Date(`${day.dateTime}T12:00`)
    if (!isNaN(date)) day.textContent = date.toLocaleDateString([], { dateStyle: "medium" })
  }
})
