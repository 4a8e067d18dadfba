// tsc knows the browser's globals, and checks for undefined names.
module.exports = [
  require("@eslint/js").configs.recommended,
  { languageOptions: { sourceType: "script" }, rules: { "no-undef": "off", eqeqeq: "error", "prefer-const": "error" } },
];
