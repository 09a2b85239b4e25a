// The text of a slide shrinks until it fits, since its true size is known only in the browser.
function fit() {
  const slide = Reveal.getCurrentSlide();
  for (const picture of slide.querySelectorAll(".picture img")) {
    const isNarrow = picture.naturalWidth < 1.7 * picture.naturalHeight;
    picture.closest(".picture").classList.toggle("narrow", isNarrow);
  }
  const isTooLarge = () =>
    slide.scrollHeight > Reveal.getConfig().height ||
    [slide, ...slide.querySelectorAll("pre code")].some((e) => e.scrollWidth > e.clientWidth + 1);
  slide.style.fontSize = "";
  for (let size = 96; size >= 40 && isTooLarge(); size -= 4) slide.style.fontSize = `${size}%`;
}

window.addEventListener("load", async () => {
  await Promise.all([MathJax.startup.promise, document.fonts.ready]);
  Reveal.on("slidechanged", fit);
  Reveal.isReady() ? fit() : Reveal.on("ready", fit);
});
