let seed = 1;
window.below = (limit) => {
  seed = (seed * 48271) % 2147483647;
  return seed % limit;
};
window.oneOf = (choices) => choices[below(choices.length)];
