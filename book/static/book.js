// What every page adds to the theme.
"use strict";

addEventListener("DOMContentLoaded", () => {
  // A figure opens at full size, and closes again, on a tap or with the keyboard.
  const large = document.body.appendChild(document.createElement("dialog"));
  large.className = "enlarged";
  large.addEventListener("click", () => large.close());
  large.addEventListener("keydown", ({ key }) => key === "Escape" && large.close());
  for (const image of document.querySelectorAll("article img")) {
    const enlarge = (event) => {
      event.preventDefault();
      large.replaceChildren(Object.assign(new Image(), { src: image.src, alt: image.alt }));
      large.showModal();
    };
    image.tabIndex = 0;
    image.addEventListener("click", enlarge);
    image.addEventListener("keydown", (event) => event.key === "Enter" && enlarge(event));
  }

  // On a phone, the drawers of contents cover the page that they lead to.
  for (const link of document.querySelectorAll(".bd-sidebar-primary a, .bd-sidebar-secondary a")) {
    link.addEventListener("click", () => {
      for (const drawer of document.querySelectorAll("input.sidebar-toggle")) drawer.checked = false;
      for (const drawer of document.querySelectorAll("dialog[id$='sidebar-modal']")) drawer.close();
    });
  }
});
