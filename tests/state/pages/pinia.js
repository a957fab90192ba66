import { createPinia, defineStore } from "pinia";
import { createApp, h, ref } from "vue";
import { tool } from "./tool.js";

const useTodos = defineStore("todos", {
  state: () => ({ items: [{ id: 1, title: "Sweep", done: false }] }),
  actions: {
    async add(title) {
      await new Promise((resolve) => setTimeout(resolve));
      this.items.push({ id: 2, title, done: false });
    },
  },
});
const useTheme = defineStore("theme", () => {
  const dark = ref(false);
  const toggle = () => {
    dark.value = !dark.value;
  };
  return { dark, toggle };
});

const row = ({ title }) => h("li", title);
createApp({ render: () => h("ul", useTodos().items.map(row)) })
  .use(createPinia())
  .mount("#root");
tool("add", ({ title }) => useTodos().add(title));
tool("finish", () => Object.assign(useTodos().items[0], { done: true }));
tool("toggle", () => useTheme().toggle());
