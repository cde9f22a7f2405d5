repo: https://github.com/scrapy/w3lib
commit: 35fee5aab93109c82ea2556999bd4e30b75ae247
task: |
  get_base_url can be made to take a <base> that a browser would not honour. It must ignore one that comes after a
  <script> or <noscript> which is never closed, and it must not put a <base> tag together by removing a comment from
  inside it. It must stay linear in the size of the page.
