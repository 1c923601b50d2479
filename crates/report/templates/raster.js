// Points drawn in software, so that the page needs no graphics card. Colours are the 32-bit words of ImageData.

function colourWord(css) {
  const value = parseInt(css.slice(1), 16);
  return (0xff000000 | ((value & 255) << 16) | (value & 0xff00) | (value >> 16)) >>> 0;
}

function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new DataView(bytes.buffer);
}

// x, y and z in metres, from records that start with them as steps of a lattice.
function positionsOf(bytes, stride, step) {
  const positions = new Float32Array((3 * bytes.byteLength) / stride);
  for (let at = 0; at < positions.length; at++) {
    positions[at] = step[at % 3] * bytes.getUint16(stride * Math.floor(at / 3) + 2 * (at % 3), true);
  }
  return positions;
}

// The camera's right, up and forward.
function axesOf({ yaw, pitch }) {
  const [cy, sy, cp, sp] = [Math.cos(yaw), Math.sin(yaw), Math.cos(pitch), Math.sin(pitch)];
  return [[sy, -cy, 0], [cy * sp, sy * sp, cp], [cy * cp, sy * cp, -sp]];
}

class Raster {
  constructor(canvas, width, height) {
    Object.assign(canvas, { width, height });
    this.context = canvas.getContext("2d");
    this.image = this.context.createImageData(width, height);
    this.depths = new Float32Array(width * height);
    // The point that each pixel shows, or -1.
    this.owners = new Int32Array(width * height);
  }

  // A point of colour 0 is left out. `camera.dot` is a point's size in metres; `step` leaves points out for speed.
  draw(positions, colours, camera, step = 1) {
    const { depths, owners } = this;
    const { width, height } = this.image;
    const [[rx, ry], [ux, uy, uz], [fx, fy, fz]] = axesOf(camera);
    const [tx, ty, tz] = camera.target;
    const focal = camera.zoom * Math.min(width, height);
    depths.fill(Infinity);
    owners.fill(-1);
    for (let point = 0; point < colours.length; point += step) {
      const x = positions[3 * point] - tx, y = positions[3 * point + 1] - ty, z = positions[3 * point + 2] - tz;
      const depth = camera.distance + x * fx + y * fy + z * fz;
      if (colours[point] === 0 || depth < 0.3) continue;
      const scale = focal / depth;
      const size = Math.min(7, Math.max(camera.least, Math.round(camera.dot * scale)));
      const left = Math.floor((width - size) / 2 + scale * (x * rx + y * ry));
      const top = Math.floor((height - size) / 2 - scale * (x * ux + y * uy + z * uz));
      if (left < 0 || top < 0 || left + size > width || top + size > height) continue;
      for (let row = top * width + left, end = row + size * width; row < end; row += width) {
        for (let at = row; at < row + size; at++) {
          if (depth < depths[at]) {
            depths[at] = depth;
            owners[at] = point;
          }
        }
      }
    }
    this.shade(colours, focal, camera);
  }

  // A pixel darkens by how far it lies behind its neighbours, which shows shape without normals. With
  // `camera.relief`, the depth of a lone object in metres, its far side darkens too.
  shade(colours, focal, { distance, relief }) {
    const { depths, owners, image } = this;
    const pixels = new Uint32Array(image.data.buffer).fill(0);
    for (let at = image.width; at < pixels.length - image.width; at++) {
      if (owners[at] < 0) continue;
      const nearest = Math.min(depths[at - 1], depths[at + 1], depths[at - image.width], depths[at + image.width]);
      const behind = Math.max(0, 1 - nearest / depths[at]) * focal;
      const far = relief ? Math.max(0, Math.min(1, 0.5 + (depths[at] - distance) / relief)) : 0;
      const light = 256 - Math.floor(Math.min(90, 6 * behind) + 80 * far), colour = colours[owners[at]];
      pixels[at] = 0xff000000 | ((((colour & 0xff00ff) * light) >>> 8) & 0xff00ff) | ((((colour & 0xff00) * light) >>> 8) & 0xff00);
    }
    this.context.putImageData(image, 0, 0);
  }

  // The point that is drawn nearest to a pixel, or -1.
  pointAt(x, y, reach = 6) {
    let [best, least] = [-1, Infinity];
    for (let row = Math.max(0, y - reach); row <= Math.min(this.image.height - 1, y + reach); row++) {
      for (let column = Math.max(0, x - reach); column <= Math.min(this.image.width - 1, x + reach); column++) {
        const [owner, gap] = [this.owners[row * this.image.width + column], Math.hypot(column - x, row - y)];
        if (owner >= 0 && gap < least) [best, least] = [owner, gap];
      }
    }
    return best;
  }
}

// A camera that fits the chosen points, a little off the side from which they look widest.
function cameraOn(positions, isChosen, zoom) {
  const [low, high] = [[Infinity, Infinity, Infinity], [-Infinity, -Infinity, -Infinity]];
  let [count, sx, sy, xx, xy, yy] = [0, 0, 0, 0, 0, 0];
  for (let point = 0; point < positions.length / 3; point++) {
    if (!isChosen(point)) continue;
    const place = positions.subarray(3 * point, 3 * point + 3);
    place.forEach((value, axis) => ([low[axis], high[axis]] = [Math.min(low[axis], value), Math.max(high[axis], value)]));
    const [x, y] = place;
    [count, sx, sy, xx, xy, yy] = [count + 1, sx + x, sy + y, xx + x * x, xy + x * y, yy + y * y];
  }
  if (count === 0) return null;
  const along = Math.atan2(2 * (xy - (sx * sy) / count), xx - (sx * sx) / count - yy + (sy * sy) / count) / 2;
  const sides = high.map((value, axis) => value - low[axis]);
  const across = Math.max(1, Math.hypot(sides[0], sides[1]), 1.05 * sides[2] + 0.2 * Math.hypot(sides[0], sides[1]));
  const target = low.map((value, axis) => value + sides[axis] / 2);
  return { target, yaw: along + 1.2, pitch: 0.25, distance: 1.12 * zoom * across, zoom, dot: 0.1, least: 1, relief: Math.max(1, Math.hypot(sides[0], sides[1]) / 2) };
}
