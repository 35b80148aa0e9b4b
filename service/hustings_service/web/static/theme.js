// Light or dark: the system's choice, until the reader makes one. Not a module, so that it runs before the first paint.
{
  const KEY = "hustings-theme";
  const root = document.documentElement;
  const isDark = () =>
    root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const withStorage = (use) => {
    try {
      return use(localStorage);
    } catch {
      return null; // a browser may refuse storage, and the choice then lasts for this page
    }
  };

  const chosen = withStorage((storage) => storage.getItem(KEY));
  if (chosen) root.dataset.theme = chosen;

  addEventListener("DOMContentLoaded", () => {
    const button = document.querySelector(".theme-switch");
    button.setAttribute("aria-pressed", isDark());
    button.addEventListener("click", () => {
      root.dataset.theme = isDark() ? "light" : "dark";
      button.setAttribute("aria-pressed", isDark());
      withStorage((storage) => storage.setItem(KEY, root.dataset.theme));
    });
  });
}
