// The theme: the system's, unless the user has chosen light or dark.

const THEMES = ["auto", "light", "dark"];
const STORED = "tallystick.theme";

const root = document.documentElement;
root.dataset.theme = localStorage.getItem(STORED) ?? "auto";

export function offerThemes(control) {
  const label = () => (control.textContent = `Theme: ${root.dataset.theme}`);
  control.addEventListener("click", () => {
    root.dataset.theme = THEMES[(THEMES.indexOf(root.dataset.theme) + 1) % THEMES.length];
    localStorage.setItem(STORED, root.dataset.theme);
    label();
  });
  label();
}
