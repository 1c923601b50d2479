// The 3D view: orbiting, and picking a point.

class Viewer {
  constructor(canvas, onPick) {
    this.canvas = canvas;
    this.positions = new Float32Array();
    this.colours = new Uint32Array();
    this.camera = { target: [0, 0, 0], yaw: 0, pitch: 0.6, distance: 10, zoom: 1.2, dot: 0.1, least: 1 };
    new ResizeObserver(() => {
      this.raster = new Raster(canvas, Math.max(1, canvas.clientWidth), Math.max(1, canvas.clientHeight));
      this.redraw();
    }).observe(canvas);

    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.drag = { x: event.clientX, y: event.clientY, travel: 0, pans: event.shiftKey || event.button > 0 };
    };
    canvas.onpointermove = ({ clientX: x, clientY: y }) => {
      if (!this.drag) return;
      const [right, down] = [x - this.drag.x, y - this.drag.y];
      Object.assign(this.drag, { x, y, travel: this.drag.travel + Math.hypot(right, down) });
      this.move(right, down, this.drag.pans);
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => {
      const isClick = event.type === "pointerup" && this.drag?.travel < 4;
      this.drag = null;
      if (isClick) onPick(this.pointUnder(event));
      this.redraw();
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      // Lines and pages, which some browsers scroll by, are many pixels.
      this.zoom(Math.exp(0.0015 * event.deltaY * (event.deltaMode ? 30 : 1)), this.pointUnder(event));
    };
    canvas.onkeydown = (event) => {
      const way = { ArrowLeft: [20, 0], ArrowRight: [-20, 0], ArrowUp: [0, 20], ArrowDown: [0, -20] }[event.key];
      const factor = { "+": 0.8, "=": 0.8, "-": 1.25 }[event.key];
      if (event.ctrlKey || event.metaKey || !(way || factor)) return;
      event.preventDefault();
      if (way) this.move(...way, event.shiftKey);
      else this.zoom(factor, -1);
    };
  }

  pointUnder(event) {
    return this.raster.pointAt(Math.round(event.offsetX), Math.round(event.offsetY));
  }

  move(right, down, pans) {
    const camera = this.camera;
    if (pans) {
      const [across, up] = axesOf(camera);
      const metres = camera.distance / (camera.zoom * Math.min(this.canvas.width, this.canvas.height));
      camera.target = camera.target.map((value, axis) => value + metres * (down * up[axis] - right * across[axis]));
    } else {
      camera.yaw -= 0.006 * right;
      camera.pitch = Math.max(-0.2, Math.min(Math.PI / 2, camera.pitch + 0.006 * down));
    }
    this.redraw();
  }

  // About a point, which then stays where it is on the screen.
  zoom(factor, point) {
    const camera = this.camera;
    if (factor < 1 && camera.distance < 2) return;
    const fixed = point < 0 ? camera.target : this.positions.subarray(3 * point, 3 * point + 3);
    camera.target = camera.target.map((value, axis) => fixed[axis] + factor * (value - fixed[axis]));
    camera.distance *= factor;
    this.redraw();
  }

  lookAt(changes) {
    Object.assign(this.camera, changes);
    this.redraw();
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      const step = this.drag?.travel >= 4 ? Math.ceil(this.colours.length / 300000) || 1 : 1;
      this.raster?.draw(this.positions, this.colours, this.camera, step);
    });
  }
}
