import { createPinia, defineStore } from "pinia";
import {
  computed,
  createApp,
  customRef,
  h,
  reactive,
  readonly,
  ref,
  shallowReactive,
  shallowRef,
  toRef,
  toRefs,
  watchEffect,
} from "vue";
import { tool } from "./tool.js";

const storageRef = (key) =>
  customRef((track, trigger) => ({
    get() {
      track();
      return Number(sessionStorage.getItem(key));
    },
    set(value) {
      sessionStorage.setItem(key, value);
      trigger();
    },
  }));

// Nothing on the page reads these refs, so their caches stay empty.
const refsStore = defineStore("refs", () => {
  const source = reactive({ spread: 0 });
  const stored = storageRef("stored");
  const plain = ref(0);
  const shallow = shallowRef({ n: 0 });
  const flat = shallowReactive({ inner: toRef(source, "spread") });
  return {
    ...toRefs(source),
    property: toRef(source, "spread"),
    getter: toRef(() => source.spread),
    stored,
    shallow,
    flat,
    locked: readonly(stored),
    nested: ref({ list: [toRef(source, "spread")], derived: computed(() => plain.value) }),
    set(n) {
      source.spread = stored.value = plain.value = n;
      shallow.value = { n };
    },
    touch() {},
  };
});
const optionsStore = defineStore("options", { state: () => ({ stored: storageRef("stored") }) });

let runs = 0;
createApp({ render: () => h("p", { id: "runs" }) })
  .use(createPinia())
  .mount("#root");
refsStore();
optionsStore();
tool("set", ({ n }) => refsStore().set(n));
// The inspector reads a store when an action ends, which here is inside an effect.
tool("act_in_effect", () =>
  watchEffect(() => {
    refsStore().touch();
    document.getElementById("runs").textContent = ++runs;
  }),
);
