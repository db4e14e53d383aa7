/** Bring a row into view inside its list. scrollIntoView would also drag a phone's page away from the picture. */
export function scrollWithin(list, row) {
  if (row && (row.offsetTop < list.scrollTop || row.offsetTop + row.offsetHeight > list.scrollTop + list.clientHeight)) {
    list.scrollTop = row.offsetTop - list.clientHeight / 2;
  }
}

export function showStage() {
  document.querySelector(".stage").scrollIntoView({ block: "nearest", behavior: "smooth" });
}
