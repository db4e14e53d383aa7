// The detector's lanes: numbered moments, and the score with its threshold and whistles.

import { drawWhistles, fillSpans } from "../player/lanes.js";

/** Return the numbered marks that fit without overlapping, better moments first. */
function placeMarks(moments, { x, width }) {
  const marks = [];
  for (const moment of moments.ranked) {
    const half = 5 + 3.5 * String(moment.rank).length;
    if (x(moment.time) < 0 || x(moment.time) > width) continue;
    const centre = Math.min(Math.max(x(moment.time), half), width - half);
    const [left, right] = [centre - half, centre + half];
    if (marks.every((mark) => left > mark.right + 1 || right < mark.left - 1)) marks.push({ moment, left, right });
  }
  return marks;
}

export function rankLane(moments, player) {
  return {
    height: 18,
    draw(scene) {
      const { context, height, x, colour } = scene;
      context.textAlign = "center";
      context.font = `600 ${context.font}`;
      for (const { moment, left, right } of placeMarks(moments, scene)) {
        context.fillStyle = colour("accent");
        context.beginPath();
        context.roundRect(left, 0, right - left, height - 2, 4);
        context.rect(x(moment.time) - 0.5, 8, 1, height);
        context.fill();
        context.fillStyle = colour("on-accent");
        context.fillText(moment.rank, (left + right) / 2, height / 2 - 0.5);
      }
    },
    grip(scene, pixel) {
      const mark = placeMarks(moments, scene).find(({ left, right }) => left <= pixel && pixel <= right);
      return mark && { cursor: "pointer", click: () => player.playFrom(mark.moment.start) };
    },
  };
}

export function scoreLane(moments, { scores, whistles }) {
  return {
    name: "Score",
    height: 56,
    draw(scene) {
      const { context, width, height, colour } = scene;
      const y = (value) => height * (1 - value);
      fillSpans(scene, moments.ranked.map(({ start, end }) => [start, end]), colour("accent"), 0.12);
      drawCurve(scene, scores, y);
      context.globalAlpha = 0.8;
      context.fillStyle = colour("muted");
      for (let dash = 0; dash < width; dash += 7) context.fillRect(dash, Math.round(y(moments.minScore)), 3, 1);
      drawWhistles(scene, whistles);
    },
  };
}

/** Another model's scores and moments, to compare with those that are listed. */
export function besideLane({ name, scores, moments }, player) {
  return {
    name,
    height: 40,
    draw(scene) {
      fillSpans(scene, moments.map(({ start, end }) => [start, end]), scene.colour("warning"), 0.15);
      drawCurve(scene, scores, (value) => scene.height * (1 - value), "warning");
    },
    grip({ x }, pixel) {
      const moment = moments.find(({ start, end }) => x(start) - 2 <= pixel && pixel <= x(end) + 2);
      return moment && { cursor: "pointer", click: () => player.playFrom(moment.start) };
    },
  };
}

function drawCurve({ context, width, view, x, colour }, scores, y, colourName = "accent") {
  const step = Math.max(Math.round(view.span / width), 1);
  const first = Math.max(Math.floor(view.start / step) - 1, 0) * step;
  const curve = new Path2D();
  let value = scores[first];
  curve.moveTo(-2, y(value));
  for (let second = first; second < Math.min(view.start + view.span + step, scores.length); second += step) {
    value = Math.max(...scores.slice(second, second + step));
    curve.lineTo(x(second + step / 2), y(value));
  }
  curve.lineTo(width + 2, y(value));
  context.strokeStyle = context.fillStyle = colour(colourName);
  context.lineWidth = step > 1 ? 1 : 1.5;
  context.lineJoin = "round";
  context.stroke(curve);
  curve.lineTo(width + 2, y(0));
  curve.lineTo(-2, y(0));
  context.globalAlpha = 0.2;
  context.fill(curve);
}
