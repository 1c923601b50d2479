// The frame slider, and the plots that follow it.
"use strict";
const [slider, play, object] = ["slider", "play", "object"].map((id) => document.getElementById(id));
const figures = [...document.querySelectorAll("#film figure")];
const steps = Number(document.querySelector("main").dataset.steps);
// Where each stop of the slider is on a plot, whose own width is 800.
const places = figures.map((figure) => (800 * (Number(figure.dataset.step) + 0.5)) / steps);
let timer = null;

function show(stop) {
  slider.value = stop;
  figures.forEach((figure, index) => (figure.hidden = index !== stop));
  for (const cursor of document.querySelectorAll(".cursor")) cursor.setAttribute("transform", `translate(${places[stop] ?? 0})`);
}

function showObject() {
  document.querySelectorAll(".plots").forEach((plots, index) => (plots.hidden = index !== object.selectedIndex));
}

slider.oninput = () => show(Number(slider.value));
object.onchange = showObject;
play.onclick = () => {
  clearInterval(timer);
  timer = timer ? null : setInterval(() => show((Number(slider.value) + 1) % figures.length), 150);
  play.textContent = timer ? "Pause" : "Play";
};
for (const plot of document.querySelectorAll(".plot")) {
  plot.onclick = (event) => {
    const { x } = new DOMPoint(event.clientX, event.clientY).matrixTransform(plot.getScreenCTM().inverse());
    const gaps = places.map((place) => Math.abs(place - x));
    show(gaps.indexOf(Math.min(...gaps)));
  };
}
show(Number(slider.value));
showObject();
