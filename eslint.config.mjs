import js from "@eslint/js";

export default [
  // The rest is input for the grader, or made by it.
  { ignores: ["*/**", "!src/", "!src/**"] },
  js.configs.recommended,
  {
    rules: {
      // tsc knows the browser's globals, and checks names against them.
      "no-undef": "off",
      "no-shadow": "error",
      "prefer-const": "error",
      eqeqeq: "error",
      // Users' text reaches the pages only as text nodes.
      "no-restricted-properties": ["error", { property: "innerHTML" }, { property: "outerHTML" }, { property: "insertAdjacentHTML" }],
    },
  },
];
