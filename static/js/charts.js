// Draws a {% bar_chart %}. A click on a bar opens its list.

function colour(holder, variable) {
  holder.style.outlineColor = `var(${variable})`;
  return getComputedStyle(holder).outlineColor;
}

function configure(holder, { labels, series }) {
  const [text, line] = [colour(holder, "--muted"), colour(holder, "--line")];
  const linkOf = ([bar]) => bar && series[bar.datasetIndex].links[bar.index];
  return {
    type: "bar",
    data: {
      labels,
      datasets: series.map(({ name, values, tone }) => ({
        label: name,
        data: values,
        backgroundColor: colour(holder, `--bar-${tone}`),
        borderRadius: 2,
        maxBarThickness: 28,
      })),
    },
    options: {
      animation: false,
      maintainAspectRatio: false,
      onClick: (_, bars) => linkOf(bars) && location.assign(linkOf(bars)),
      onHover: (_, bars, chart) => (chart.canvas.style.cursor = linkOf(bars) ? "pointer" : ""),
      plugins: {
        legend: { display: series.length > 1, position: "bottom", labels: { color: text, boxWidth: 10, boxHeight: 10 } },
      },
      scales: {
        x: { stacked: true, grid: { display: false }, border: { color: line }, ticks: { color: text, maxRotation: 0, maxTicksLimit: 7 } },
        y: { stacked: true, grid: { color: line }, border: { display: false }, ticks: { color: text, precision: 0, maxTicksLimit: 5 } },
      },
    },
  };
}

export async function draw(holder) {
  await import(holder.dataset.library);
  Chart.defaults.font.family = getComputedStyle(holder).fontFamily;
  const canvas = holder.querySelector("canvas");
  const data = JSON.parse(holder.dataset.chart);
  const paint = () => {
    Chart.getChart(canvas)?.destroy();
    if (holder.isConnected) new Chart(canvas, configure(holder, data));
  };
  paint();
  document.addEventListener("themechange", paint);
}
