// Imports the viewer's modules from their source text, where there is no server to fetch them from.

function importFrom(sources, entry) {
  const urls = {};
  const urlOf = (name) => {
    if (!urls[name]) {
      const linked = sources[name].replace(/from "\.\/([\w.]+)"/g, (_, other) => `from "${urlOf(other)}"`);
      urls[name] = URL.createObjectURL(new Blob([linked], { type: "text/javascript" }));
    }
    return urls[name];
  };
  return import(urlOf(entry));
}
