// Runs in Python's JavaScript engine, never in a page. `files` holds MathJax's scripts by name.

// JupyterLab's packages, without those that link, load or react to clicks.
const PACKAGES = `base ams amscd bbox boldsymbol braket cancel cases centernot color colortbl empheq
  enclose extpfeil gensymb mathtools mhchem newcommand textcomp textmacros unicode upgreek verb`;
// A formula that may leave something behind gets its own parser, so it changes no other text.
const REMEMBERED = /def|let|new|declare|label|tag|toolsset|unicode|color/i;
let adaptor, output, sharedPage;

function load(files) {
  globalThis.global = globalThis;
  globalThis.MathJax = { startup: { ready() {} } };
  for (const script of files) (0, eval)(script);
  adaptor = MathJax._.adaptors.liteAdaptor.liteAdaptor();
  MathJax._.handlers.html_ts.RegisterHTMLHandler(adaptor);
  const font = new MathJax._.output.svg.fonts.tex_ts.TeXFont();
  output = new MathJax._.output.svg_ts.SVG({ font, fontCache: "global" });
  sharedPage = newPage();
  return true;
}

function newPage() {
  const input = new MathJax._.input.tex_ts.TeX({
    packages: PACKAGES.split(/\s+/),
    formatError(_, error) {
      throw Error(error.message);
    },
  });
  return MathJax._.mathjax.mathjax.document("", { InputJax: input, OutputJax: output });
}

function draw(definitions, latex, display) {
  const page = definitions.length || REMEMBERED.test(latex) ? newPage() : sharedPage;
  for (const definition of definitions) page.convert(definition);
  output.fontCache.clearCache();
  const drawing = adaptor.innerHTML(page.convert(latex, { display }));
  const paths = adaptor.childNodes(output.fontCache.getCache());
  const glyphs = paths.map((path) => ["id", "d"].map((name) => adaptor.getAttribute(path, name)));
  return [drawing, glyphs];
}
